package secret

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSecretsAreMasked(t *testing.T) {
	// Keys are put together here so that no scanner takes this file for a leak.
	tail := strings.Repeat("a1B2", 6)
	for input, want := range map[string]string{
		"use sk-proj-" + tail + ".":                       "use [masked].",
		"ghp_" + tail + " and AKIA" + "IOSFODNN7EXAMPLE":  "[masked] and [masked]",
		strings.Repeat("sk-", 100):                        "[masked]",
		"AIza" + "-x" + tail:                              "[masked]",
		"eyJ" + tail + ".eyJ" + tail + "." + tail:         "[masked]",
		"acme_" + tail + "-" + tail + " ok":               "[masked] ok",
		"tool -password hunter2":                          "tool -password [masked]",
		"hvs." + tail:                                     "[masked]",
		"AccountKey=ab/cd+ef==;x=1":                       "AccountKey=[masked];x=1",
		"Passwort: geheim, contraseña: clave":             "Passwort: [masked], contraseña: [masked]",
		"<password>two words</password>":                  "<password>[masked]</password>",
		"curl -s -u ann:hunter x":                         "curl -s -u ann:[masked] x",
		"mysql -uroot -phunter db":                        "mysql -uroot -p[masked] db",
		"sshpass -p hunter ssh -p 2222":                   "sshpass -p [masked] ssh -p 2222",
		"4111.1111.1111.1111":                             "[masked]",
		"discord.com/api/webhooks/12/xyz ok":              "discord.com/api/webhooks[masked] ok",
		"Authorization: Bearer abc.def-123":               "Authorization: Bearer [masked]",
		"Authorization: Basic dXNlcjpwYXNz":               "Authorization: Basic [masked]",
		`{"password": "two words", "n": 1}`:               `{"password": "[masked]", "n": 1}`,
		`{\"db_password\":\"hunter\"}`:                    `{\"db_password\":\"[masked]\"}`,
		`{"password":"a\"b c"}`:                           `{"password":"[masked]"}`,
		`{'accessToken': 'Zx81kkqp0'}`:                    `{'accessToken': '[masked]'}`,
		"OPENAI_API_KEY=abcdefg next":                     "OPENAI_API_KEY=[masked] next",
		"AWS_SECRET_ACCESS_KEY=wJalr/K7MD":                "AWS_SECRET_ACCESS_KEY=[masked]",
		"/v1?key=Ab12Cd34Ef&page=2":                       "/v1?key=[masked]&page=2",
		"My password is hunter2, thanks":                  "My password is [masked], thanks",
		"wrong password 'hunter' for ann":                 "wrong password '[masked]' for ann",
		"postgres://ann:s3cr@t@db/x":                      "postgres://ann:[masked]@db/x",
		"card 4111 1111 1111 1111 12/27":                  "card [masked] 12/27",
		"378282246310005 or 5500-0055-5555-5559":          "[masked] or [masked]",
		"-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END": "-----[masked]-----END",
		"https://hooks.slack.com/services/T0/B0/xyz ok":   "https://hooks.slack.com/services[masked] ok",
	} {
		assert.Equal(t, want, new(Masker).Quote(input, 200))
	}
}

func TestLookAlikesStay(t *testing.T) {
	for _, input := range []string{
		"the password is incorrect", "reset your password to continue", `{"max_tokens": 40960000, "token": null}`,
		"order 4111111111111112 at 1767225600000", "the bearer of news", "sk-learn-compatible-tools", `{"key": "colour"}`,
		"https://a.example:8080/x@y", "0.4111111111111111", "Asian markets", "a secret garden",
		"mkdir -p build", "mysql -p shop", "docker run -u 1000:1000", "login <user> <password> now", "call_Zx81kKqp0Ab3Cd9Ef2Gh4Ij6",
		"AbstractOauth2AuthorizationRequestResolver", "3f2b8c1e-7a4d-4e0b-9c55-1d2e3f4a5b6c",
	} {
		assert.Equal(t, input, new(Masker).Quote(input, 200))
	}
}

func TestExcerptsDoNotSplitSecretsOpen(t *testing.T) {
	s := `login with password="hunter2 and more" now`
	at := strings.Index(s, "ter2")
	assert.Equal(t, `[masked]" now`, new(Masker).Excerpt(s, at, len(s), 100))
	assert.Equal(t, `login with password="[ma…`, new(Masker).Quote(s, 27))

	var m Masker
	m.Learn("hunter2", Password)
	assert.Equal(t, "no user has [masked]", m.Quote("no user has hunter2", 100))
	assert.True(t, Named("client_secret"))
	assert.False(t, Named("start"))
}

func FuzzQuote(f *testing.F) {
	f.Add(`password: "é\" sk-aaaaaaaaaaaaaaaa1 4111 1111 1111 1111 a://b:c@d --BEGIN PRIVATE KEY`, uint8(20))
	f.Add("curl -u a:b mysql -p <pwd>x</pwd> sshpass -p", uint8(90))
	f.Fuzz(func(t *testing.T, s string, limit uint8) {
		quote := new(Masker).Quote(s, int(limit)+3)
		require.LessOrEqual(t, len(quote), int(limit)+3)
		require.True(t, utf8.ValidString(quote))
	})
}
