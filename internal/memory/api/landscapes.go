package api

import "net/http"

func getLandscapes(r *http.Request) (any, error) { return FleetOf(r).Landscapes(), nil }

func listWarnings(r *http.Request) (any, error) {
	warnings, err := FleetOf(r).Warnings(r.Context(), r.PathValue("id"))
	return map[string]any{"warnings": warnings}, err
}
