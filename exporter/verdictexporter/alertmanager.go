package verdictexporter

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"go.opentelemetry.io/collector/consumer/consumererror"
)

const alertName = "AgentProblem"

// AlertmanagerConfig configures the Alertmanager destination.
type AlertmanagerConfig struct {
	HTTP   HTTPConfig   `mapstructure:",squash"`
	Notice NoticeConfig `mapstructure:",squash"`
	// ResolveAfter is how long an alert outlasts the last run that had its problem.
	ResolveAfter time.Duration `mapstructure:"resolve_after"`
}

// Validate checks the duration.
func (c *AlertmanagerConfig) Validate() error {
	if c.ResolveAfter < time.Second {
		return errors.New("resolve_after must be at least 1s; write it with a unit, such as 15m")
	}
	return nil
}

// alertmanager keeps no state. Runs with one problem give alerts with the same labels, which Alertmanager merges,
// and each moves the alert's end further out. So an alert resolves even if this Collector is gone.
type alertmanager struct {
	*poster
	config AlertmanagerConfig
}

type alert struct {
	Labels       map[string]string `json:"labels"`
	Annotations  map[string]string `json:"annotations"`
	StartsAt     time.Time         `json:"startsAt"`
	EndsAt       time.Time         `json:"endsAt"`
	GeneratorURL string            `json:"generatorURL,omitempty"`
}

func newAlertmanager(config AlertmanagerConfig, p *poster) *alertmanager {
	p.endPathWith("/api/v2/alerts")
	return &alertmanager{poster: p, config: config}
}

func (*alertmanager) maxRecords() int { return 250 }

func (a *alertmanager) send(ctx context.Context, records []record) error {
	// The time of sending, not of the run: an alert that waited out an outage would otherwise arrive resolved.
	now := time.Now().UTC()
	var alerts []alert
	told := map[subject]bool{}
	for i := len(records) - 1; i >= 0; i-- {
		if n := a.config.Notice.noticeOf(&records[i].Verdict); !told[n.Subject] {
			told[n.Subject] = true
			alerts = append(alerts, a.alertOf(n, records[i].TraceID, now))
		}
	}
	body, err := json.Marshal(alerts)
	if err != nil {
		return consumererror.NewPermanent(err)
	}
	_, err = a.post(ctx, jsonHeader(), body)
	return err
}

func (a *alertmanager) alertOf(n notice, traceID string, now time.Time) alert {
	link := a.config.Notice.link(traceID)
	return alert{
		Labels: withoutEmpty(map[string]string{
			"alertname": alertName,
			"service":   n.Subject.Service,
			"agent":     n.Subject.Agent,
			"outcome":   n.Subject.Outcome,
			"category":  n.Subject.Category,
			"problem":   n.Subject.Problem,
		}),
		Annotations: withoutEmpty(map[string]string{
			"summary":     n.Summary,
			"description": n.Evidence,
			"fault":       n.Fault,
			"confidence":  n.Confidence,
			"trace_id":    traceID,
			"trace_url":   link,
			"advice":      n.Advice,
			"problem_url": n.Page,
		}),
		StartsAt:     now,
		EndsAt:       now.Add(a.config.ResolveAfter),
		GeneratorURL: link,
	}
}

func withoutEmpty(m map[string]string) map[string]string {
	maps.DeleteFunc(m, func(_, value string) bool { return value == "" })
	return m
}
