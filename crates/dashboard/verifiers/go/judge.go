// For the tests: reads a list of requests as JSON, and prints whether each verifies.
package main

import (
	"encoding/json"
	"log"
	"net/http"
	"os"
	"time"

	compact "verifiers/compact"
	standard "verifiers/standard"
	versioned "verifiers/versioned"
)

var verifiers = map[string]func(string, http.Header, []byte, time.Time) bool{
	"standard":  standard.Verify,
	"compact":   compact.Verify,
	"versioned": versioned.Verify,
}

func main() {
	var cases []struct {
		Format, Secret, Body string
		Headers              map[string]string
		Now                  *int64
	}
	if err := json.NewDecoder(os.Stdin).Decode(&cases); err != nil {
		log.Fatal(err)
	}
	verdicts := []bool{}
	for _, it := range cases {
		headers, now := http.Header{}, time.Now()
		for name, value := range it.Headers {
			headers.Set(name, value)
		}
		if it.Now != nil {
			now = time.Unix(*it.Now, 0)
		}
		verdicts = append(verdicts, verifiers[it.Format](it.Secret, headers, []byte(it.Body), now))
	}
	if err := json.NewEncoder(os.Stdout).Encode(verdicts); err != nil {
		log.Fatal(err)
	}
}
