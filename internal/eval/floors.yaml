# What make eval-floors holds the figures to. Each bound leaves room for the few runs that any small change moves.
at_least:
  agentrx-magentic: {top-1: 25, top-3: 45}
  agentrx-retail: {top-1: 23, top-3: 38}
  tau-airline: {top-1: 79, failing-flagged: 25}
  tau2-airline: {top-1: 66, failing-flagged: 25}
  tau2-retail: {top-1: 80}
  whowhen-groupchat: {top-1: 43, top-3: 71, set-left-out: 42, failing-flagged: 39}
  whowhen-magentic: {top-1: 22, top-3: 55}
  dialects: {top-1: 91, high: 97, high-of-right: 85, failing-failed: 90}
  ragtruth: {f1: 73}
  ragtruth/data2txt: {balanced: 74}
  ragtruth/qa: {balanced: 75}
  ragtruth/summary: {balanced: 64}
at_most:
  agentrx-retail: {passing-failed: 0, passing-flagged: 9}
  tau-airline: {passing-failed: 0, passing-flagged: 15}
  tau2-airline: {passing-failed: 2, passing-flagged: 9}
  tau2-retail: {passing-failed: 2, passing-flagged: 13}
  tau2-telecom: {passing-failed: 0, passing-flagged: 10}
  dialects: {passing-flagged: 0}
