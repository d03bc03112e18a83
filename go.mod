module github.com/culprit/culprit

go 1.26.0
