//go:build integration

package integration

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/collectortest"
)

// kafkaProperties describes one node that is both broker and controller. Its size limits are Kafka's defaults.
const kafkaProperties = `
process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://%[1]s,CONTROLLER://%[2]s
advertised.listeners=PLAINTEXT://%[1]s,CONTROLLER://%[2]s
controller.listener.names=CONTROLLER
controller.quorum.voters=1@%[2]s
log.dirs=%[3]s
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
broker.session.timeout.ms=120000
`

// startKafka starts the real server, and returns its address.
func startKafka(t *testing.T) string {
	dir, address := t.TempDir(), collectortest.FreeAddress(t)
	path := filepath.Join(dir, "server.properties")
	properties := fmt.Sprintf(kafkaProperties, address, collectortest.FreeAddress(t), filepath.Join(dir, "data"))
	require.NoError(t, os.WriteFile(path, []byte(properties), 0o600))
	runKafkaTool(t, "kafka.tools.StorageTool", "format", "--cluster-id", "Y3VscHJpdC10ZXN0LTAwMQ", "--config", path)

	var log bytes.Buffer
	server := exec.CommandContext(t.Context(), "kafka-java", "kafka.Kafka", path)
	server.Stdout, server.Stderr = &log, &log
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Wait() // The end of the test has killed it.
		if t.Failed() {
			t.Logf("Kafka's log ends:\n%s", log.Bytes()[max(0, log.Len()-4000):])
		}
	})
	require.Eventually(t, func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	}, collectortest.Timeout, poll)
	return address
}

// createTopic is the command in docs/scaling.md, scaled down to one broker.
func createTopic(t *testing.T, broker, topic string) {
	runKafkaTool(t, "org.apache.kafka.tools.TopicCommand", "--bootstrap-server", broker, "--create", "--topic", topic,
		"--partitions", "4", "--config", "max.message.bytes=68157440")
}

func runKafkaTool(t *testing.T, args ...string) {
	output, err := exec.CommandContext(t.Context(), "kafka-java", args...).CombinedOutput()
	require.NoError(t, err, "scripts/install-servers.sh installs kafka-java\n%s", output)
}
