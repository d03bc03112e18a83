package display

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const steering = "é<b>\x1b[2J\u009b\u202e\x7f\n"

func TestTextCannotSteerATerminal(t *testing.T) {
	assert.Equal(t, "é<b>\ufffd[2J\ufffd\ufffd\ufffd ", Printable(steering))

	var line strings.Builder
	require.NoError(t, WriteJSON(&line, steering))
	assert.Equal(t, `"é<b>\u001b[2J\u009b\u202e\u007f\n"`+"\n", line.String())

	amongMarkup, err := JSON(steering)
	require.NoError(t, err)
	assert.Equal(t, `"é\u003cb\u003e\u001b[2J\u009b\u202e\u007f\n"`, string(amongMarkup))
}

func TestCapCutsBetweenCharacters(t *testing.T) {
	assert.Equal(t, "ééé", Cap("ééé", 6))
	assert.Equal(t, "é…", Cap("éééé", 6))
}
