package claim

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/text"
)

// quantity is a figure with what the words around it say of it.
type quantity struct {
	text.Value
	// source is nil for a figure of the answer.
	source *source
	// scale is what "million" and the like multiply it by.
	scale float64
	// unit is money, percent, or the stem of the word that follows it, or else 0.
	unit uint64
	// field is the stem of the last word in the name of the field that it fills, or 0.
	field uint64
	// measure is the zero value unless the unit, or else the field, names one.
	measure measure
}

const (
	money uint64 = iota + 1
	percent
)

func (q *quantity) size() float64 { return q.Number * q.scale }

const currencyNames = "usd, eur, gbp, jpy, chf, cad, aud, inr, cny, sek, nok, dkk, pln, brl, mxn, dollar, dollars, euro, euros, yen, rupees"

var (
	currencies  = stemSet(currencyNames)
	moneyFields = stemSet(currencyNames + ", price, cost, amount, total, charge, fee, balance, refund, fare, subtotal, deposit, revenue, salary")
	total       = text.Stem("total")
	percentages = stemSet("percent, percentage, pct")
	thousands   = map[string]float64{"thousand": 1e3, "k": 1e3, "million": 1e6, "mn": 1e6, "billion": 1e9, "bn": 1e9, "trillion": 1e12, "lakh": 1e5, "crore": 1e7}
	// These are scales only after a currency's sign.
	shortScales = map[string]float64{"m": 1e6, "b": 1e9, "t": 1e12}
)

func quantityOf(d *text.Doc, v text.Value) *quantity {
	q, perUnit := &quantity{Value: v, scale: 1}, false
	var few [6]string
	if parts := appendNameParts(few[:0], cmp.Or(keyBefore(d.Raw, int(v.Start)), lineKey(d.Raw, v))); len(parts) > 0 {
		q.field = text.Stem(parts[len(parts)-1])
		perUnit = len(parts) > 2 && strings.EqualFold(parts[1], "per") && moneyFields[text.Stem(parts[0])]
	}
	word, rest := nextWord(d.Raw[v.End:])
	before := strings.TrimSuffix(d.Raw[:v.Start], " ")
	signed := hasCurrency(func(sign string) bool { return strings.HasSuffix(before, sign) })
	if scale := max(thousands[word], shortScales[word]); thousands[word] != 0 || (signed && scale != 0) {
		q.scale = scale
		word, rest = nextWord(rest)
	} else if scale, after := myriad(rest); word == "" && scale > 0 {
		q.scale, rest = scale, after
	}
	label := text.Stem(lastWord(strings.TrimSuffix(before, ":")))
	code := before[max(0, len(before)-len("EUR")):]
	switch stem := text.Stem(word); {
	case word == "" && strings.HasPrefix(rest, "%"), percentages[stem], percentages[q.field]:
		q.unit = percent
	case signed, currencies[stem], currencies[text.Stem(code)] && code == strings.ToUpper(code),
		word == "" && hasCurrency(func(sign string) bool { return strings.HasPrefix(rest, sign) }),
		moneyFields[q.field], perUnit:
		q.unit = money
	case word != "" && !grammarWords[word], word == "s" && d.Raw[v.End] == ' ':
		q.unit = stem
	case label != total && moneyFields[label]:
		q.unit = money
	}
	q.measure = measures[cmp.Or(q.unit, q.field)]
	return q
}

var myriads = []struct {
	sign  string
	scale float64
}{{"万亿", 1e12}, {"千万", 1e7}, {"百万", 1e6}, {"万", 1e4}, {"萬", 1e4}, {"만", 1e4}, {"亿", 1e8}, {"億", 1e8}, {"억", 1e8}}

// myriad reads the Chinese, Japanese or Korean scale that s begins with. It is 0 if there is none.
func myriad(s string) (scale float64, rest string) {
	for _, m := range myriads {
		if after, found := strings.CutPrefix(s, m.sign); found {
			return m.scale, after
		}
	}
	return 0, s
}

// lineKey is the key of a line that holds only "key: v", or empty.
func lineKey(raw string, v text.Value) string {
	const longest = 40
	before, isValue := strings.CutSuffix(raw[max(0, int(v.Start)-longest):v.Start], ": ")
	key := before[strings.LastIndexByte(before, '\n')+1:]
	if !isValue || strings.Contains(key, " ") || (int(v.End) < len(raw) && raw[v.End] != '\n') {
		return ""
	}
	return key
}

func hasCurrency(at func(sign string) bool) bool {
	return slices.ContainsFunc([]string{"$", "€", "£", "¥", "₹", `\u20ac`, `\u00a3`}, at)
}

func lastWord(s string) string {
	const longest = 24
	s = s[max(0, len(s)-longest):]
	return s[strings.LastIndexFunc(s, func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' })+1:]
}

// nextWord returns, in lower case, the letters that s begins with after a space, a hyphen or a degree sign.
func nextWord(s string) (word, rest string) {
	const longest = 24
	if s != "" && (s[0] == ' ' || s[0] == '-') {
		s = s[1:]
	}
	s = strings.TrimPrefix(s, "°")
	n := 0
	for n < min(len(s), longest) && s[n]|0x20 >= 'a' && s[n]|0x20 <= 'z' {
		n++
	}
	return strings.ToLower(s[:n]), s[n:]
}

// measure converts a unit to the base unit of its dimension.
type measure struct {
	dimension      byte
	factor, offset float64
}

var measures = func() map[uint64]measure {
	table := map[uint64]measure{}
	for names, m := range map[string]measure{
		"mm, millimeter": {'l', 0.001, 0}, "cm, centimeter": {'l', 0.01, 0}, "m, meter, metre": {'l', 1, 0}, "km, kilometer": {'l', 1000, 0},
		"inch": {'l', 0.0254, 0}, "ft, foot, feet": {'l', 0.3048, 0}, "yard": {'l', 0.9144, 0}, "mi, mile": {'l', 1609.344, 0},
		"g, gram": {'m', 1, 0}, "kg, kilo, kilogram": {'m', 1000, 0}, "oz, ounce": {'m', 28.3495, 0}, "lb, lbs, pound": {'m', 453.592, 0},
		"ms": {'t', 0.001, 0}, "s, sec, secs, second": {'t', 1, 0}, "min, minute": {'t', 60, 0}, "h, hr, hrs, hour": {'t', 3600, 0},
		"day": {'t', 86400, 0}, "week": {'t', 604800, 0}, "month": {'y', 1, 0}, "year": {'y', 12, 0},
		"c, celsius": {'h', 1, 0}, "f, fahrenheit": {'h', 5.0 / 9, -160.0 / 9},
		"ml": {'v', 1, 0}, "l, liter, litre": {'v', 1000, 0}, "gallon": {'v', 3785.41, 0},
		"byte": {'b', 1, 0}, "kb": {'b', 1e3, 0}, "mb": {'b', 1e6, 0}, "gb": {'b', 1e9, 0}, "tb": {'b', 1e12, 0},
		"kib": {'b', 1 << 10, 0}, "mib": {'b', 1 << 20, 0}, "gib": {'b', 1 << 30, 0},
	} {
		for stem := range stemSet(names) {
			table[stem] = m
		}
	}
	return table
}()

var (
	cents = text.Stem("cents")
	// Fields with these names count seconds, milliseconds or minutes, and do not say which.
	durations = stemSet("duration, elapsed, uptime, runtime, ttl, eta")
)

// restates reports whether q is other, rounded, scaled or in another unit.
func (q *quantity) restates(other *quantity, tolerance float64) bool {
	is := func(n float64) bool { return math.Abs(n-q.size()) <= tolerance }
	n := other.size()
	switch {
	case is(n):
		return q.unit == other.unit || q.unit == 0 || other.unit == 0 || q.scale != other.scale
	case q.unit == percent:
		return n <= 1 && other.Decimals > 0 && is(n*100)
	case q.unit == money:
		// Payment systems count in cents.
		return (other.unit == cents || other.field == cents || (other.unit == money && other.field != 0)) && other.Decimals == 0 &&
			math.Abs(n/100-q.size()) < 1e-6
	}
	to := q.measure
	if to.dimension == 0 {
		return false
	}
	from := other.measure
	if from.dimension == 0 && to.dimension == 't' && durations[other.field] {
		return is(n/to.factor) || is(n/1000/to.factor) || is(n*minutes.factor/to.factor)
	}
	return from.dimension == to.dimension && is((n*from.factor+from.offset-to.offset)/to.factor)
}

// tolerance is half a unit in the last place that q gives. Closing zeros are no places if the figure is hedged or long.
func (q *quantity) tolerance(hedged bool) float64 {
	place := math.Pow10(-int(q.Decimals))
	for q.Decimals == 0 && q.Number > 0 && math.Mod(q.Number, place*10) == 0 && (hedged || (q.Number >= 1000 && q.Number >= place*100)) {
		place *= 10
	}
	if hedged {
		// "Over 700" may be 780.
		return min(place, max(q.Number/5, 0.5)) * q.scale
	}
	return (place/2 + 1e-9) * q.scale
}
