// Package api serves a memory over HTTP, and guards whatever else is served beside it.
package api

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/memory"
)

// Options configure a handler. The zero value serves one tenant, on loopback.
type Options struct {
	// Hosts are the names that requests may use, besides localhost and the address that they arrive at.
	Hosts []string
	// Origin is that of the pages, if a proxy makes it differ from the Host header.
	Origin string
	// Tenant says whose request it is. An error refuses the request.
	Tenant func(*http.Request) (string, error)
	// Pages answers every path outside /api/ and /health, behind the same checks. It finds its tenant with FleetOf.
	Pages  http.Handler
	Logger *zap.Logger
}

// requestTimeout lets a request fail with 503, rather than hang, when the database does not answer.
const requestTimeout = 25 * time.Second

type server struct {
	Options
	memory *memory.Memory
}

// NewHandler refuses foreign Host headers and writes from other sites. Authentication is for the caller to add.
func NewHandler(m *memory.Memory, options Options) (http.Handler, error) {
	s := &server{Options: options, memory: m}
	if s.Logger == nil {
		s.Logger = zap.NewNop()
	}
	endpoints := http.NewServeMux()
	for _, route := range s.routes() {
		endpoints.HandleFunc(route.pattern, s.serve(route.handle))
	}
	mux := http.NewServeMux()
	mux.Handle("/api/", s.withFleet(endpoints))
	mux.Handle("/health", endpoints)
	if s.Pages != nil {
		mux.Handle("/", s.withFleet(s.Pages))
	}

	sameSite := http.NewCrossOriginProtection()
	sameSite.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		WriteError(w, http.StatusForbidden, "another site may not change the memory")
	}))
	if s.Origin != "" {
		if err := sameSite.AddTrustedOrigin(s.Origin); err != nil {
			return nil, err
		}
	}
	return s.guard(sameSite.Handler(mux)), nil
}

func (s *server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		w.Header().Set("Cache-Control", "no-store")
		if !s.isOurs(r) {
			WriteError(w, http.StatusForbidden, "this server does not go by the name in the Host header; set public_url or allowed_hosts")
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// isOurs keeps out a page whose own name has been pointed at this machine.
func (s *server) isOurs(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	if IsLoopback(host) || slices.ContainsFunc(s.Hosts, func(allowed string) bool { return strings.EqualFold(allowed, host) }) {
		return true
	}
	local, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return isTCP && local.IP.Equal(net.ParseIP(host))
}

// IsLoopback reports whether host is localhost or a loopback address.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

type fleetKey struct{}

func (s *server) withFleet(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var tenant string
		if s.Tenant != nil {
			var err error
			if tenant, err = s.Tenant(r); err != nil {
				WriteError(w, http.StatusForbidden, err.Error())
				return
			}
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), fleetKey{}, s.memory.Fleet(tenant))))
	})
}

// FleetOf is the tenant's view of the memory, for a request that came through NewHandler.
func FleetOf(r *http.Request) memory.Fleet { return r.Context().Value(fleetKey{}).(memory.Fleet) }
