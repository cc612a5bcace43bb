package main

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

func post(handler http.Handler, body string) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, "/price", strings.NewReader(body)))
	return recorder
}

// With n equal bidders the first-order condition is a quadratic in the total of
// the bids and the reserve.
func TestEqualBiddersPayTheClosedForm(t *testing.T) {
	handler, err := newService(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var requests sync.WaitGroup
	for k, n := range []int{2, 5, 20, 20, 20, 100} {
		requests.Go(func() {
			const capacity, reserve = 10, 0.001
			worth := float64(k + 1)
			body, _ := json.Marshal(request{slices.Repeat([]float64{worth}, n), capacity})
			reply := post(handler, string(body))
			var got response
			if err := json.Unmarshal(reply.Body.Bytes(), &got); err != nil {
				t.Errorf("%d bidders: %d %s", n, reply.Code, reply.Body)
				return
			}
			b, c := worth*capacity*float64(n-1)/float64(n), worth*capacity*reserve/float64(n)
			want := (b + math.Sqrt(b*b+4*c)) / 2 / capacity
			if math.Abs(got.Price-want) > 1e-9 || len(got.Bids) != n || math.Abs(got.Units[0]*got.Price-got.Bids[0]) > 1e-12 {
				t.Errorf("%d bidders: got %+v, want the price %v", n, got, want)
			}
		})
	}
	requests.Wait()
}

func TestBadRequestsAreRefused(t *testing.T) {
	handler, err := newService(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, body := range []string{
		``, `{"worth": [], "capacity": 1}`, `{"worth": [1, -1], "capacity": 1}`, `{"worth": [1, 2]}`,
		`{"worth": [1, 2], "capacity": 1, "colour": 3}`,
		fmt.Sprintf(`{"worth": [%s1], "capacity": 1}`, strings.Repeat("1,", maxBidders)),
	} {
		if reply := post(handler, body); reply.Code != http.StatusBadRequest {
			t.Errorf("%.60s: got %d %s", body, reply.Code, reply.Body)
		}
	}
}
