package verdictexporter

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.uber.org/zap"
)

const (
	alertName       = "AgentProblem"
	alertsInRequest = 250
	// resendInterval is Prometheus's. Alertmanager keeps alerts only in memory, and expects its clients to repeat them.
	resendInterval = time.Minute
	// maxFiring bounds the alerts that are repeated. Further ones are sent once for each run.
	maxFiring = 10_000
)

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

// alertmanager gives runs with one problem alerts with the same labels, which Alertmanager merges. Each moves the
// alert's end further out, so it resolves even if this Collector is gone.
type alertmanager struct {
	*poster
	config AlertmanagerConfig

	mu     sync.Mutex
	firing map[subject]alert

	stop    context.CancelFunc
	running sync.WaitGroup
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
	return &alertmanager{poster: p, config: config, firing: map[subject]alert{}, stop: func() {}}
}

func (a *alertmanager) start(ctx context.Context, host component.Host) error {
	if err := a.poster.start(ctx, host); err != nil {
		return err
	}
	ctx, a.stop = context.WithCancel(context.Background())
	a.running.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(a.interval()):
				a.resend(ctx)
			}
		}
	})
	return nil
}

func (a *alertmanager) shutdown(ctx context.Context) error {
	a.stop()
	a.running.Wait()
	return a.poster.shutdown(ctx)
}

func (*alertmanager) maxRecords() int { return alertsInRequest }

func (a *alertmanager) send(ctx context.Context, records []record) error {
	// The time of sending, not of the run: an alert that waited out an outage would otherwise arrive resolved.
	now := time.Now().UTC()
	latest := map[subject]alert{}
	for i := range records {
		n := a.config.Notice.noticeOf(&records[i].Verdict)
		latest[n.Subject] = a.alertOf(n, records[i].TraceID, now)
	}
	if err := a.postAlerts(ctx, slices.Collect(maps.Values(latest))); err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for about, sent := range latest {
		if before, known := a.firing[about]; known {
			sent.StartsAt = before.StartsAt
		} else if len(a.firing) == maxFiring {
			continue
		}
		a.firing[about] = sent
	}
	return nil
}

func (a *alertmanager) interval() time.Duration { return min(resendInterval, a.config.ResolveAfter/4) }

// resend leaves out the alerts that are about to end. Arriving resolved, one would also end another Collector's.
func (a *alertmanager) resend(ctx context.Context) {
	soon := time.Now().Add(a.interval())
	a.mu.Lock()
	maps.DeleteFunc(a.firing, func(_ subject, firing alert) bool { return firing.EndsAt.Before(soon) })
	alerts := slices.Collect(maps.Values(a.firing))
	a.mu.Unlock()
	ctx, cancel := context.WithDeadline(ctx, soon)
	defer cancel()
	for request := range slices.Chunk(alerts, alertsInRequest) {
		if err := a.postAlerts(ctx, request); err != nil {
			a.telemetry.Logger.Warn("Could not repeat the firing alerts. Will try again.", zap.Error(err))
			return
		}
	}
}

func (a *alertmanager) postAlerts(ctx context.Context, alerts []alert) error {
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
