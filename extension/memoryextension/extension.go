package memoryextension

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/api"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/pages"
)

type memoryExtension struct {
	config    *Config
	settings  component.TelemetrySettings
	telemetry telemetry

	// The Collector starts extensions before processors, and stops them after.
	memory  *memory.Memory
	models  []*llm.Client
	server  *http.Server
	serving sync.WaitGroup
}

var _ exchange.Extension = (*memoryExtension)(nil)

func (e *memoryExtension) Join(p exchange.Processor) (exchange.Memory, error) {
	if err := e.config.Tenants.match(p.MetadataKeys); err != nil {
		return nil, err
	}
	return e.memory.Join(p), nil
}

func (e *memoryExtension) Start(ctx context.Context, host component.Host) error {
	listener, err := e.config.Server.ToListener(ctx)
	if err != nil {
		return fmt.Errorf("endpoint: %w", err)
	}
	address := e.address(listener)
	if err = e.open(ctx, address); err == nil {
		err = e.makeServer(ctx, host, address)
	}
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	e.settings.Logger.Info("The memory of fixes is listening", zap.Stringer("url", address))
	e.serving.Go(func() {
		if err := e.server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			componentstatus.ReportStatus(host, componentstatus.NewFatalErrorEvent(err))
		}
	})
	return nil
}

// address is where people find the server. The configuration has been validated.
func (e *memoryExtension) address(listener net.Listener) *url.URL {
	if e.config.PublicURL != "" {
		public, _ := url.Parse(strings.TrimRight(e.config.PublicURL, "/"))
		return public
	}
	host, _, _ := net.SplitHostPort(e.config.Server.NetAddr.Endpoint)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	address := &url.URL{Scheme: "http", Host: net.JoinHostPort(host, port)}
	if e.config.Server.TLS.HasValue() {
		address.Scheme = "https"
	}
	return address
}

func (e *memoryExtension) open(ctx context.Context, address *url.URL) (err error) {
	options := memory.Options{
		Database: string(e.config.Database), Retention: e.config.Retention, URL: address.String(),
		Landscapes: e.config.Landscapes, MinMeaning: e.config.Embeddings.MinSimilarity, Monitor: e.telemetry, Logger: e.settings.Logger,
	}
	if options.Embedder, err = e.model(e.config.Embeddings.Client); err != nil {
		return fmt.Errorf("embeddings: %w", err)
	}
	if options.Writer, err = e.model(e.config.Reword); err != nil {
		return fmt.Errorf("reword: %w", err)
	}
	if e.memory, err = memory.Open(ctx, options); err != nil {
		return fmt.Errorf("database: %w", err)
	}
	e.memory.Start(ctx)
	return nil
}

func (e *memoryExtension) model(config llm.Config) (client *llm.Client, err error) {
	if config.Enabled() {
		if client, err = llm.New(config); err == nil {
			e.models = append(e.models, client)
		}
	}
	return client, err
}

func (e *memoryExtension) makeServer(ctx context.Context, host component.Host, address *url.URL) error {
	own, _, _ := net.SplitHostPort(e.config.Server.NetAddr.Endpoint)
	handler, err := api.NewHandler(e.memory, api.Options{
		Hosts:  slices.Concat(e.config.AllowedHosts, []string{own, address.Hostname()}),
		Origin: address.Scheme + "://" + address.Host,
		Tenant: e.config.Tenants.of,
		Pages:  pages.New(pages.Options{Base: address.EscapedPath(), Logger: e.settings.Logger}),
		Logger: e.settings.Logger,
	})
	if err != nil {
		return err
	}
	e.server, err = e.config.Server.ToServer(ctx, host.GetExtensions(), e.settings, handler, confighttp.WithErrorHandler(refuse))
	return err
}

// refuse makes a browser ask for a password.
func refuse(w http.ResponseWriter, _ *http.Request, message string, status int) {
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="Culprit", Bearer`)
		message = "the request's credentials are missing or wrong"
	}
	api.WriteError(w, status, message)
}

func (e *memoryExtension) Shutdown(ctx context.Context) (err error) {
	if e.server != nil {
		grace, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		if e.server.Shutdown(grace) != nil {
			err = e.server.Close()
		}
		e.serving.Wait()
	}
	if e.memory != nil {
		err = errors.Join(err, e.memory.Close(ctx))
	}
	for _, model := range e.models {
		model.Close()
	}
	e.telemetry.builder.Shutdown()
	return err
}
