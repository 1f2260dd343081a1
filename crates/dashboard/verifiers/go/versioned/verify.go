package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const toleranceSeconds = 300

// Verify reports whether a webhook is genuine and recent.
// body is the raw bytes, before any parsing, and now is time.Now().
func Verify(secret string, headers http.Header, body []byte, now time.Time) bool {
	current := headers.Get("x-sealpost-signature")
	timestamp := headers.Get("x-sealpost-timestamp")
	sent, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || sent < now.Unix()-toleranceSeconds || sent > now.Unix()+toleranceSeconds {
		return false
	}
	if secret == "" {
		return false
	}

	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(timestamp + "."))
	mac.Write(body)
	expected := "v1=" + hex.EncodeToString(mac.Sum(nil))
	// During a rotation, the previous secret signs in a header of its own.
	previous := headers.Get("x-sealpost-signature-previous")
	for _, entry := range strings.Split(current+","+previous, ",") {
		if hmac.Equal([]byte(entry), []byte(expected)) {
			return true
		}
	}
	return false
}
