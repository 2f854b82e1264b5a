package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/explorer"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/lineage"
)

// call is one request to the API.
type call struct {
	*explorer.Snapshot
	*params
	ctx  context.Context
	body []byte
}

func (s *Server) routeAPI(mux *http.ServeMux) {
	mux.Handle("GET /api/status", endpoint(s, func(c call) (explorer.Status, error) { return c.Status(c.ctx), nil }))
	mux.Handle("GET /api/databases", endpoint(s, func(c call) (explorer.Page[*explorer.Database], error) { return c.Databases(c.paging()), nil }))
	mux.Handle("GET /api/search", endpoint(s, func(c call) (explorer.Matches, error) {
		return c.Search(c.ctx, explorer.Paging{Query: c.text("q"), Offset: c.number("offset", 0, 0, 10_000), Limit: c.number("limit", 20, 1, 200)})
	}))
	mux.Handle("GET /api/tables", endpoint(s, func(c call) (explorer.Tables, error) {
		return c.Tables(c.ctx, explorer.TableFilter{Database: c.text("database"), Owner: c.text("owner"), Kind: explorer.Kind(c.text("kind"))}, c.paging())
	}))
	mux.Handle("GET /api/owners", endpoint(s, func(c call) (explorer.Page[explorer.Owner], error) { return c.Owners(c.ctx, c.paging()) }))
	mux.Handle("GET /api/graph", endpoint(s, func(c call) (*explorer.Neighbourhood, error) { return c.Neighbourhood(c.ctx, c.question()) }))
	mux.Handle("GET /api/source", endpoint(s, func(c call) (*explorer.Excerpt, error) {
		return c.Source(explorer.Place{
			File: c.text("file"), Line: c.number("line", 1, 1, math.MaxInt32),
			Start: c.number("start", 0, 0, math.MaxInt32), End: c.number("end", 0, 0, math.MaxInt32), Version: c.text("version"),
		}, c.text("anchor"))
	}))
	mux.Handle("GET /api/tags", endpoint(s, func(c call) (explorer.Tags, error) { return c.Tags(c.ctx) }))
	mux.Handle("GET /api/tagged", endpoint(s, func(c call) (explorer.Page[explorer.Tagged], error) {
		return c.Tagged(c.ctx, c.text("tag"), c.paging())
	}))
	mux.Handle("GET /api/ttl", endpoint(s, func(c call) (explorer.Retention, error) { return c.Retention(c.ctx, c.text("status"), c.paging()) }))
	mux.Handle("GET /api/coverage", endpoint(s, func(c call) (explorer.Coverage, error) { return c.Coverage(c.ctx, c.text("code"), c.paging()) }))
	mux.Handle("GET /api/proposals", endpoint(s, func(c call) (explorer.Proposals, error) { return c.Proposals(c.ctx) }))
	mux.Handle("GET /api/unused", endpoint(s, func(c call) (explorer.Unused, error) { return c.Unused(c.ctx, c.text("kind"), c.paging()) }))
	mux.Handle("POST /api/playground", endpoint(s, func(c call) (*explorer.Outcome, error) {
		var trial explorer.Trial
		decoder := json.NewDecoder(bytes.NewReader(c.body))
		decoder.DisallowUnknownFields() // a misspelt "role" must not pass for none
		if err := decoder.Decode(&trial); err != nil {
			return nil, explorer.Refuse(explorer.Invalid, `the body must be JSON such as {"sql": "SELECT 1"}: %s`, err.Error())
		}
		return c.Try(c.ctx, trial)
	}))
	mux.HandleFunc("GET /api/", func(w http.ResponseWriter, r *http.Request) {
		writeError(w, http.StatusNotFound, "there is nothing to GET at "+r.URL.Path)
	})
}

func (p *params) paging() explorer.Paging {
	return explorer.Paging{Query: p.text("q"), Offset: p.number("offset", 0, 0, math.MaxInt32), Limit: p.number("limit", 50, 1, 1_000)}
}

func (p *params) question() explorer.Question {
	const maxExpansions = 50
	direction := p.choice("direction", "both", "up", "down")
	q := explorer.Question{
		Name: p.text("name"), Column: p.text("column"), Upstream: direction != "down", Downstream: direction != "up",
		Depth: p.number("depth", 2, 0, 10), Limit: p.number("limit", 24, 1, 100),
	}
	if p.choice("mode", "origin", "affect") == "affect" {
		q.Mode = graph.Affect
	}
	for _, expansion := range p.values["expand"] {
		way, table, _ := strings.Cut(expansion, ":")
		if way != "up" && way != "down" || len(q.Expand) == maxExpansions {
			p.reject(fmt.Sprintf("expand takes up:TABLE or down:TABLE, at most %d times", maxExpansions))
			break
		}
		q.Expand = append(q.Expand, explorer.Expansion{Table: table, Down: way == "down"})
	}
	return q
}

// endpoint answers a request from the project as it is now.
func endpoint[T any](s *Server, answer func(call) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			writeFailure(w, err)
			return
		}
		select {
		case s.turns <- struct{}{}:
			defer func() { <-s.turns }()
		case <-r.Context().Done():
			return
		}
		held, err := s.live.acquire()
		if err != nil {
			writeFailure(w, err)
			return
		}
		defer held.users.Done()
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		p := &params{values: r.URL.Query()}
		value, err := answer(call{Snapshot: held.Snapshot, params: p, ctx: ctx, body: body})
		// What was worked out from a damaged graph, or a misread question, must not pass for an answer.
		err = cmp.Or(held.Err(), p.err, err)
		if err != nil {
			writeFailure(w, err)
			return
		}
		writeJSON(w, http.StatusOK, value)
	}
}

var faultStatus = map[explorer.Fault]int{explorer.Invalid: http.StatusBadRequest, explorer.NotFound: http.StatusNotFound, explorer.Changed: http.StatusConflict}

func writeFailure(w http.ResponseWriter, err error) {
	refusal, refused := errors.AsType[*explorer.Refusal](err)
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case refused:
		writeError(w, faultStatus[refusal.Fault], refusal.Message)
	case tooLarge:
		writeError(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is larger than %d KB; use the command line for SQL of that size", maxBody>>10))
	case errors.Is(err, explorer.ErrPending):
		w.Header().Set("Retry-After", "1")
		writeJSON(w, http.StatusAccepted, map[string]bool{"pending": true})
	case errors.Is(err, lineage.ErrNoGraph):
		writeError(w, http.StatusServiceUnavailable, err.Error())
	default:
		writeError(w, http.StatusInternalServerError, err.Error())
	}
}

func writeError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, map[string]string{"error": message})
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the client has gone
}
