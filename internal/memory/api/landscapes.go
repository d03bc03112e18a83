package api

import "net/http"

func showLandscapes(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = FleetOf(r).Landscapes().WriteHTML(w) // Only the client can fail, by leaving.
}

func getLandscapes(r *http.Request) (any, error) { return FleetOf(r).Landscapes(), nil }

func listWarnings(r *http.Request) (any, error) {
	warnings, err := FleetOf(r).Warnings(r.Context(), r.PathValue("id"))
	return map[string]any{"warnings": warnings}, err
}
