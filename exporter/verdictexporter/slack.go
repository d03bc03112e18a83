package verdictexporter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/configretry"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.uber.org/zap"

	"github.com/culprit/culprit/exporter/verdictexporter/internal/metadata"
	"github.com/culprit/culprit/internal/extensions"
)

const (
	// slackPace is the rate that Slack allows an incoming webhook.
	slackPace = time.Second
	// slackPause follows an archived channel or a revoked webhook, for which Slack asks not to be called again at once.
	slackPause = 10 * time.Minute
	tallyKey   = "tally"
)

// SlackConfig configures the Slack destination. Its endpoint is the URL of an incoming webhook.
type SlackConfig struct {
	HTTP   HTTPConfig   `mapstructure:",squash"`
	Notice NoticeConfig `mapstructure:",squash"`
	// GroupWait is how long runs with a new problem are counted before the first message.
	GroupWait time.Duration `mapstructure:"group_wait"`
	// RepeatInterval is the least time between two messages about one problem.
	RepeatInterval time.Duration `mapstructure:"repeat_interval"`
}

// Validate checks the durations.
func (c *SlackConfig) Validate() error {
	if c.GroupWait != 0 && c.GroupWait < time.Millisecond {
		return errors.New("group_wait must be 0s or a duration with a unit, such as 30s")
	}
	if c.RepeatInterval < time.Second {
		return errors.New("repeat_interval must be at least 1s; write it with a unit, such as 1h")
	}
	return nil
}

// slack counts runs as they leave the queue, and posts the counts when they are due.
// The counts are kept in the queue's storage, so they are as safe as they were in the queue.
type slack struct {
	poster    *poster
	notices   NoticeConfig
	retry     configretry.BackOffConfig
	set       exporter.Settings
	storageID *component.ID
	metrics   *metadata.TelemetryBuilder

	mu    sync.Mutex
	tally *tally
	store storage.Client

	stop    chan struct{}
	running sync.WaitGroup
	// These two belong to the posting loop, and to shutdown once that has ended.
	notBefore time.Time
	backoff   time.Duration
}

func newSlack(cfg *Config, set exporter.Settings, p *poster) (*slack, error) {
	config := cfg.Slack.Get()
	metrics, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	s := &slack{
		poster: p, notices: config.Notice, retry: cfg.RetryConfig, set: set, metrics: metrics,
		tally: newTally(config.GroupWait, config.RepeatInterval), store: storage.NewNopClient(),
	}
	if cfg.QueueConfig.HasValue() {
		s.storageID = cfg.QueueConfig.Get().StorageID
	}
	return s, err
}

func (s *slack) start(ctx context.Context, host component.Host) error {
	if err := errors.Join(s.poster.start(ctx, host), s.load(ctx, host)); err != nil {
		return err
	}
	s.stop = make(chan struct{})
	s.running.Go(s.postUntilStopped)
	return nil
}

func (s *slack) load(ctx context.Context, host component.Host) error {
	if s.storageID == nil {
		return nil
	}
	store, err := extensions.OpenStorage(ctx, host, *s.storageID, component.KindExporter, s.set.ID, "slack")
	if err != nil {
		return fmt.Errorf("sending_queue::storage: %w", err)
	}
	s.store = store
	saved, err := store.Get(ctx, tallyKey)
	if err != nil || saved == nil {
		return err
	}
	if err := json.Unmarshal(saved, s.tally); err != nil {
		return fmt.Errorf("the Slack counts in %s cannot be read: %w", s.storageID, err)
	}
	return nil
}

// update changes the tally and saves it. A failed save is only logged: the change stands, and a retry would count twice.
func (s *slack) update(ctx context.Context, change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	if s.storageID == nil {
		return
	}
	saved, err := json.Marshal(s.tally)
	if err == nil {
		err = s.store.Set(context.WithoutCancel(ctx), tallyKey, saved)
	}
	if err != nil {
		s.set.Logger.Error("Could not save the counts for Slack. A crash would lose them.", zap.Error(err))
	}
}

func (*slack) maxRecords() int { return math.MaxInt32 }

func (s *slack) send(ctx context.Context, records []record) error {
	s.update(ctx, func() {
		now := time.Now()
		for i := range records {
			s.tally.add(s.notices.noticeOf(&records[i].Verdict), records[i].TraceID, now)
		}
	})
	return nil
}

func (s *slack) postUntilStopped() {
	for {
		select {
		case <-s.stop:
			return
		case <-time.After(max(slackPace, s.backoff, time.Until(s.notBefore))):
		}
		s.mu.Lock()
		due := s.tally.due(time.Now())
		s.mu.Unlock()
		if len(due) > 0 {
			s.post(context.Background(), due[:min(len(due), maxProblemsInMessage)])
		}
	}
}

// post tells of groups in one message, and takes their runs off the tally unless it is worth trying again.
func (s *slack) post(ctx context.Context, groups []group) {
	body, err := json.Marshal(slackMessageOf(groups, &s.notices))
	if err == nil {
		_, err = s.poster.post(ctx, jsonHeader(), body)
	}
	now := time.Now()
	s.notBefore = now.Add(max(slackPace, answerOf(err).retryAfter))
	if err == nil {
		s.backoff = 0
		s.update(ctx, func() { s.tally.settle(groups, now) })
		return
	}
	s.metrics.ExporterVerdictSlackFailedPosts.Add(ctx, 1, metric.WithAttributes(attribute.String("exporter", s.set.ID.String())))
	if consumererror.IsPermanent(err) || !s.retry.Enabled {
		s.set.Logger.Error("Slack did not take a message. Dropping it.", zap.Int("runs", countRuns(groups)), zap.Error(err))
		s.update(ctx, func() { s.tally.drop(groups, now) })
		return
	}
	if answerOf(err).needsMending() {
		s.notBefore = now.Add(slackPause)
		s.set.Logger.Error("Slack turns messages away. Runs are counted until that is mended.", zap.Error(err))
		return
	}
	s.backoff = min(max(2*s.backoff, s.retry.InitialInterval), s.retry.MaxInterval)
	s.set.Logger.Warn("Slack did not take a message. Its runs stay counted for the next.", zap.Error(err))
}

func (s *slack) shutdown(ctx context.Context) error {
	if s.stop != nil {
		close(s.stop)
		s.running.Wait()
		s.stop = nil
		s.flush(ctx)
	}
	s.metrics.Shutdown()
	return errors.Join(s.poster.shutdown(ctx), s.store.Close(ctx))
}

// flush posts whatever is counted in one last message, unless Slack has asked for a longer pause than a shutdown can spare.
func (s *slack) flush(ctx context.Context) {
	const longestWait = 5 * time.Second
	if wait := time.Until(s.notBefore); wait <= longestWait && len(s.tally.pending()) > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(wait):
			s.post(ctx, s.tally.pending())
		}
	}
	if runs := countRuns(s.tally.pending()); runs > 0 && s.storageID == nil {
		s.set.Logger.Error("Shutting down before Slack was told of some runs. A storage extension would keep them.", zap.Int("runs", runs))
	}
}
