package web

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
)

const loopback = "127.0.0.1"

// policy lets the page load only its own files and call only its own server.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// gate admits only the page's own requests. The token is the first part of every path,
// and not a cookie, which a browser would send to every other port of this machine too.
type gate struct {
	port          string // with its colon, or empty for 80, as a browser spells it
	token, ticket string
	ticketUsed    atomic.Bool
	next          http.Handler
}

func newGate(port int, next http.Handler) *gate {
	g := &gate{token: rand.Text(), ticket: rand.Text()}
	if port != 80 {
		g.port = ":" + strconv.Itoa(port)
	}
	g.next = http.StripPrefix("/"+g.token, next)
	return g
}

func (g *gate) url(secret string) string { return "http://" + loopback + g.port + "/" + secret + "/" }

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")

	secret, _, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	is := func(want string) bool { return subtle.ConstantTimeCompare([]byte(secret), []byte(want)) == 1 }
	origin := r.Header.Get("Origin")
	switch {
	case r.Host != loopback+g.port && r.Host != "localhost"+g.port:
		// Another name is a site that has pointed its DNS at this machine.
		http.Error(w, "inlay answers only as "+loopback+g.port, http.StatusForbidden)
	case origin != "" && origin != "http://"+r.Host:
		http.Error(w, "inlay answers only its own page", http.StatusForbidden)
	case is(g.token) && hasSlash:
		g.next.ServeHTTP(w, r)
	case is(g.token) || is(g.ticket) && !g.ticketUsed.Swap(true):
		http.Redirect(w, r, "/"+g.token+"/", http.StatusSeeOther)
	default:
		http.Error(w, "Open the whole address that `inlay view` printed. It has a new token each time.", http.StatusForbidden)
	}
}
