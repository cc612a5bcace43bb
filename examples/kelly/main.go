// Kelly is an HTTP service that prices a Kelly auction for each request. It shows
// how a host compiles a game once and solves it from many goroutines.
//
//	go run ./examples/kelly
//	curl -d '{"worth": [3, 2, 2], "capacity": 10}' http://127.0.0.1:8080/price
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"slices"
	"time"

	"github.com/gamesh/gamesh/lang"
	"github.com/gamesh/gamesh/result"
)

//go:embed auction.game
var auction string

// What one request may cost.
const (
	maxBidders = 1000
	maxBytes   = 1 << 20
	maxTime    = 2 * time.Second
)

type request struct {
	Worth    []float64 `json:"worth"` // of one unit, to each bidder
	Capacity float64   `json:"capacity"`
}

type response struct {
	Price float64   `json:"price"` // of one unit
	Bids  []float64 `json:"bids"`
	Units []float64 `json:"units"`
}

func main() {
	port := flag.Int("port", 8080, "the port to listen on, at 127.0.0.1")
	flag.Parse()
	handler, err := newService(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	server := &http.Server{Addr: fmt.Sprintf("127.0.0.1:%d", *port), Handler: handler, ReadTimeout: 5 * time.Second}
	log.Printf("listening on http://%s", server.Addr)
	log.Fatal(server.ListenAndServe())
}

// service prices auctions. All requests share its one program.
type service struct{ program *lang.Program }

func newService(ctx context.Context) (http.Handler, error) {
	in := lang.New(lang.Options{})
	if _, err := in.Exec(ctx, "auction.game", auction); err != nil {
		return nil, err
	}
	program, err := in.Compile(ctx)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("POST /price", service{program})
	return mux, nil
}

func (s service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	req, err := decode(w, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), maxTime)
	defer cancel()
	answer, err := s.price(ctx, req)
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(answer); err != nil {
		log.Print(err)
	}
}

func decode(w http.ResponseWriter, r *http.Request) (request, error) {
	var req request
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBytes))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&req); {
	case err != nil:
		return req, err
	case len(req.Worth) == 0 || len(req.Worth) > maxBidders:
		return req, fmt.Errorf("worth must list from 1 to %d bidders", maxBidders)
	case slices.Min(req.Worth) <= 0 || req.Capacity <= 0:
		return req, errors.New("worth and capacity must be positive")
	}
	return req, nil
}

func (s service) price(ctx context.Context, req request) (response, error) {
	solution, err := s.program.Solve(ctx, lang.Inputs{Params: lang.Values{
		"worth":    result.Vector(req.Worth),
		"capacity": result.Scalar(req.Capacity),
	}})
	if err != nil {
		return response{}, err
	}
	if solution.Status != result.Converged {
		return response{}, fmt.Errorf("no equilibrium found: %s", solution.Status)
	}
	price, err := solution.Eval(ctx, "price")
	if err != nil {
		return response{}, err
	}
	units, err := solution.Eval(ctx, "units")
	return response{Price: price.Data[0], Bids: solution.Actions()["bid"].Data, Units: units.Data}, err
}
