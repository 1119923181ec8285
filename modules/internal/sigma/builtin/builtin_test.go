package builtin

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/evtx"
	"cordon/modules/internal/logs"
	"cordon/modules/internal/sigma"
	"cordon/modules/internal/sigma/compile"
)

func entry(t testing.TB, provider, channel, id string, data ...logs.Field) *logs.Entry {
	system := []logs.Field{
		{Name: "Provider", Value: provider}, {Name: "Channel", Value: channel}, {Name: "EventID", Value: id},
	}
	event, err := evtx.NewEvent(system, data)
	require.NoError(t, err)
	return &logs.Entry{Format: logs.Windows, Windows: event}
}

func TestGravestRunsTheBuiltinRules(t *testing.T) {
	title, level := Gravest(entry(t, "Microsoft-Windows-Eventlog", "Security", "1102"))
	assert.Contains(t, title, "cleared")
	assert.GreaterOrEqual(t, level, int(sigma.Medium))
}

func TestGravestChooses(t *testing.T) {
	const source = "\nlogsource: {category: process_creation}\ndetection: {s: {Image: "
	var compiler compile.Compiler
	compiler.Add("rules.yml", []byte(
		"title: Low\nlevel: low"+source+"[a, b]}, condition: s}\n---\n"+
			"title: First\nlevel: high"+source+"'*b'}, condition: s}\n---\n"+
			"title: Second\nlevel: high"+source+"'b*'}, condition: s}\n---\n"+
			"title: Undecided\nlevel: critical"+source+"'*'}, f: {Company: x}, condition: s and not f}\n---\n"+
			"title: Silent\nlevel: critical"+source+"'*'}, condition: s}\n---\n"+
			"title: Counted\ncorrelation: {type: temporal, rules: [Silent], timespan: 1m}"))
	var written bytes.Buffer
	require.NoError(t, compiler.Ruleset().Write(&written))
	usual := index
	use := func(other string) { index, matcher, titles = other, nil, map[int]string{} }
	use(written.String())
	t.Cleanup(func() { use(usual) })

	for image, want := range map[string]struct {
		title string
		level int
	}{"a": {"Low", 2}, "b": {"First", 4}, "c": {"", 0}} {
		program := logs.Field{Name: "NewProcessName", Value: image}
		title, level := Gravest(entry(t, logs.Auditing, "Security", "4688", program))
		assert.Equal(t, want.title, title)
		assert.Equal(t, want.level, level)
	}
}

func BenchmarkGravestOfAnEventThatNoRuleReads(b *testing.B) {
	e := entry(b, "Example", "Example/Operational", "7")
	for b.Loop() {
		Gravest(e)
	}
}

func BenchmarkFirstGravest(b *testing.B) {
	e := entry(b, logs.Auditing, "Security", "4688", logs.Field{Name: "CommandLine", Value: "cmd /c dir"})
	for b.Loop() {
		matcher = nil
		Gravest(e)
	}
}
