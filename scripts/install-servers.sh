#!/usr/bin/env bash
# Installs the servers that `make integration` starts, where they are missing. Name servers as arguments to install
# only those. One that no package provides goes to _build/servers, which the target puts on PATH.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
bin=$root/_build/servers
mkdir -p "$bin"
PATH=$bin:$PATH

have() { command -v "$1" >/dev/null; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# apt_install PACKAGE installs a Debian package whose service neither starts now nor at boot.
apt_install() (
	if ! have apt-get; then
		echo "$0: there is no apt-get here; install $1 and put it on PATH" >&2
		exit 1
	fi
	policy=/usr/sbin/policy-rc.d
	if [[ ! -e $policy ]]; then
		trap 'as_root rm -f "$policy"' EXIT
		printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$policy"
	fi
	as_root apt-get -qq update
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$1" >/dev/null
	if [[ -d /run/systemd/system ]] && systemctl --quiet is-enabled "$1" 2>/dev/null; then
		as_root systemctl disable --now "$1"
	fi
)

install_prometheus() {
	have prometheus || apt_install prometheus
	have promtool || apt_install promtool # A package of its own since Debian 13.
}

install_alertmanager() {
	have prometheus-alertmanager || apt_install prometheus-alertmanager
}

# Jaeger v2 is in no package, and takes minutes to compile. Leaving out optimisation saves a good part of them.
install_jaeger() {
	local module=$root/internal/tools/jaeger
	[[ $bin/jaeger -nt $module/go.mod ]] ||
		CGO_ENABLED=0 go -C "$module" build -trimpath -gcflags 'all=-N -l -dwarf=false' -ldflags '-s -w' \
			-o "$bin/jaeger" github.com/jaegertracing/jaeger/cmd/jaeger
}

install_chromium() {
	have chromium || apt_install chromium
}

# Kafka is in no package, but its jars are on Maven Central. kafka-java CLASS ARGS runs the broker or one of its tools.
install_kafka() {
	local pom=$root/internal/tools/kafka/pom.xml jars=$bin/kafka-jars
	have java || apt_install default-jre-headless
	[[ $bin/kafka-java -nt $pom ]] && return
	have mvn || apt_install maven
	rm -rf "$jars"
	mvn --batch-mode --quiet --file "$pom" -DoutputDirectory="$jars" \
		org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
	# These options favour a quick start over speed.
	install -m 755 /dev/stdin "$bin/kafka-java" <<-'EOF'
		#!/bin/sh
		exec java -Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp "$(dirname "$0")/kafka-jars/*" "$@"
	EOF
}

install_replay_agent() {
	local venv=$root/_build/replay-agent requirements=$root/examples/replay/requirements.txt
	cmp -s "$requirements" "$venv/installed.txt" && return
	python3 -m venv "$venv"
	"$venv/bin/pip" install --quiet --requirement "$requirements"
	cp "$requirements" "$venv/installed.txt"
}

# Debian keeps the server's programs off PATH, and the tests know where.
install_postgresql() {
	have initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || apt_install postgresql
}

servers=(
	postgresql
	prometheus
	alertmanager
	jaeger
	chromium
	kafka
	replay_agent
)
if (($#)); then servers=("$@"); fi
for server in "${servers[@]}"; do "install_$server"; done
