package dialect_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/dialect"
)

func (r *recording) trace() *dialect.Trace {
	trace := reader.NewTrace(r.spans[0].Span.TraceID())
	for _, s := range r.spans {
		trace.AddSpan(s)
	}
	for _, record := range r.logs {
		trace.AddLog(record)
	}
	return trace
}

func heapBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestSizeIsCloseToTheHeapUsed(t *testing.T) {
	recordings := map[string]*recording{"long messages": workload(10, 20_000, 1), "many calls": workload(10, 100, 20), "lone root": root("GET /", nil).recording}
	for _, capture := range []string{
		"dialects/vercel-ai5/healthy", "dialects/strands/loop", "dialects/openai-otel-logs/loop",
		"dialects/langgraph-openinference/long-healthy", "python/smolagents-code/healthy", "python/pydantic-ai/healthy",
	} {
		recordings[capture] = captured(t, capture)
	}
	for name, r := range recordings {
		traces := make([]*dialect.Trace, 2+2_000_000/r.trace().Size())
		before := heapBytes()
		for i := range traces {
			traces[i] = r.trace()
		}
		used := (heapBytes() - before) / len(traces)
		t.Logf("%s: %d bytes, counted as %d", name, used, traces[0].Size())
		assert.InEpsilon(t, used, traces[0].Size(), 0.3, name)
		runtime.KeepAlive(traces)
	}
}

// workload is a run that repeats its history on every model call. Its tool spans have no call ids, the hardest case.
func workload(turns, resultBytes, parallel int) *recording {
	agent := root("invoke_agent desk", attrs{operation: "invoke_agent"})
	history := question
	for turn := range turns {
		var requests, results []string
		for i := range parallel {
			requests = append(requests, fmt.Sprintf(`{"id":"c%d-%d","function":{"name":"tide","arguments":{"day":%[1]d,"port":%d}}}`, turn, i))
		}
		reply := `{"role":"assistant","tool_calls":[` + strings.Join(requests, ",") + `]}`
		chat(agent, "["+history+"]", reply)
		for i := parallel - 1; i >= 0; i-- {
			found := fmt.Sprint("tide ", turn, " ", i, strings.Repeat(" and so on", resultBytes/10))
			agent.child("execute_tool tide", attrs{
				operation: "execute_tool", "gen_ai.tool.call.arguments": fmt.Sprintf(`{"day":%d,"port":%d}`, turn, i), "gen_ai.tool.call.result": found,
			})
			results = append(results, fmt.Sprintf(`{"role":"tool","tool_call_id":"c%d-%d","content":%q}`, turn, i, found))
		}
		history += "," + reply + "," + strings.Join(results, ",")
	}
	chat(agent, "["+history+"]", answer)
	return agent.recording
}

// BenchmarkRead shows that the cost of a byte holds at ten times the steps, the message size and the parallel calls.
// A repeated history must still be hashed, so more steps cost more for each distinct byte, and less for each byte sent.
func BenchmarkRead(b *testing.B) {
	for _, size := range [][3]int{{20, 500, 1}, {200, 500, 1}, {20, 5000, 1}, {4, 500, 50}, {4, 500, 500}} {
		b.Run(fmt.Sprintf("turns=%d/bytes=%d/parallel=%d", size[0], size[1], size[2]), func(b *testing.B) {
			r, sent := workload(size[0], size[1], size[2]), 0
			for _, s := range r.spans {
				for _, value := range s.Span.Attributes().All() {
					sent += len(value.Str())
				}
			}
			distinct, _ := r.spans[len(r.spans)-1].Span.Attributes().Get(input)
			b.ReportAllocs()
			for b.Loop() {
				r.trace().Run()
			}
			each := float64(b.Elapsed().Nanoseconds()) / float64(b.N)
			b.ReportMetric(each/float64(sent), "ns/sent-byte")
			b.ReportMetric(each/float64(len(distinct.Str())), "ns/distinct-byte")
		})
	}
}

func BenchmarkClassifyOrdinarySpan(b *testing.B) {
	s := root("main", nil).child("GET /orders", attrs{
		"http.request.method": "GET", "http.route": "/orders/{id}", "http.response.status_code": 200, "url.path": "/orders/4", "url.scheme": "https",
		"server.address": "shop.example", "server.port": 443, "user_agent.original": "curl/8.9", "client.address": "192.0.2.1", "network.protocol.version": "2",
	}).recording.spans[1]
	b.ReportAllocs()
	for b.Loop() {
		reader.Classify(s)
	}
}
