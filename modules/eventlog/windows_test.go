package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/modules/internal/logs"
	"cordon/modules/internal/tabletest"
	"cordon/scripts/specimen"
)

func TestTheUserOfANewProcessIsTheOneItRunsAs(t *testing.T) {
	x := tool(t, made(1, logs.Auditing, 4688, "SubjectUserName=PC$", "TargetUserName=admin"),
		made(2, logs.Auditing, 4688, "SubjectUserName=clerk", "TargetUserName=-"))
	assert.Equal(t, []string{"clerk|PC", "admin|PC"},
		tabletest.Rows(x.Ask("preset=process_creation").Table, "User", "Computer"))
}

func TestAValueCopiedFromJSONMatches(t *testing.T) {
	x := tool(t, made(1, logs.Sysmon, 1, `Image=C:\Windows\cmd.exe`),
		made(2, logs.Sysmon, 1, `Image=\\nas\share\a.exe`),
		made(3, logs.Sysmon, 1, `Image=C:\nas\share\b.exe`))
	for filter, want := range map[string]int{
		`where=Image=*\\cmd.exe`: 1, `where=Image=*\cmd.exe`: 1, `where=Image!=C:\\Windows\\cmd.exe`: 2,
		`contains=Windows\\cmd`: 1, `where=Image~\\nas\share`: 1, `where=Image=\\\\nas\\share\\a.exe`: 1,
	} {
		assert.Equal(t, want, x.Ask(filter).Matched, filter)
	}
}

func TestARepeatedElementMatchesByAnyOfItsValues(t *testing.T) {
	x := tool(t, made(1, "P", 1, "Member=first", "Member=second"))
	assert.Equal(t, []string{"first, second"},
		tabletest.Rows(x.Ask("where=Member=second", "fields=Member").Table, "Member"))
	assert.Equal(t, []string{"first", "second"}, tabletest.Rows(x.Ask("group_by=Member").Table, "Member"))
}

func TestAnEventInALogAndItsCopyCountsOnce(t *testing.T) {
	var events []specimen.Event
	for i := range 900 {
		events = append(events, made(i, logs.Auditing, 4720, "TargetUserName=u"+strings.Repeat("x", i%50)))
	}
	edited := slices.Clone(events)
	edited[10] = made(10, logs.Auditing, 4720, "TargetUserName=what the intruder left")
	x := tool(t, edited...)
	x.Files["vss/a.evtx"] = string(specimen.EVTX(events[:600]))
	for _, size := range []int64{1 << 30, 30_000} {
		withPieces(t, size)
		r := x.Ask("group_by=file")
		assert.Equal(t, []string{"900|a.evtx", "1|vss/a.evtx"}, tabletest.Rows(r.Table, "count", "file"))
		assert.Contains(t, r.Gaps(), "599 events that another file has too")
	}
	assert.Equal(t, 600, x.Ask("path=vss").Records)
}

func TestDamageNamesItsFiles(t *testing.T) {
	x := tool(t, someLogons...)
	x.Files["cut.evtx"] = x.Files["a.evtx"][:6000]
	assert.Contains(t, x.Ask().Gaps(), "1 log damaged or altered (cut.evtx)")
}

func TestFlagsCanBeFilteredAndGrouped(t *testing.T) {
	x := tool(t, someLogons...)
	flag := tabletest.Rows(x.Ask("preset=successful_logons").Table, "flag")[0]
	assert.NotEmpty(t, flag)
	assert.Equal(t, []string{"3"}, tabletest.Rows(x.Ask("where=flag="+flag).Table, "record"))
	assert.Equal(t, []string{"1|" + flag},
		tabletest.Rows(x.Ask("where=flag!=", "group_by=flag").Table, "count", "flag"))
}

func TestTwelveSysmonRowsFitAPage(t *testing.T) {
	long := func(name string) string { return name + "=" + strings.Repeat(`C:\a "b"`, 40) }
	e := made(1, logs.Sysmon, 1, long("RuleName"), long("ProcessGuid"), long("Image"),
		long("Description"), long("CommandLine"),
		"User=admin", long("Hashes"), long("ParentImage"), long("ParentCommandLine"))
	r := tool(t, slices.Repeat([]specimen.Event{e}, 30)...).Ask("event_id=1")
	assert.GreaterOrEqual(t, len(r.Rows), 12)
	assert.Regexp(t, `CommandLine:.*Image:`, tabletest.Rows(r.Table, "data")[0])
}

func TestMasksAndReplicationRightsAreExplained(t *testing.T) {
	x := tool(t, made(1, logs.Auditing, 4662, "ObjectServer=DS", "AccessMask=0x100",
		"Properties=%%7688\r\n\t\t{1131f6ad-9c07-11d1-f79f-00c04fc2dcd2}"),
		made(2, logs.Auditing, 4663, "ObjectType=File", "AccessMask=0x10100"),
		made(3, logs.Sysmon, 10, "GrantedAccess=0x1010"))
	assert.Equal(t, []string{"0x100 (control access)|", "0x10100 (write attributes, delete)|",
		"|0x1010 (read memory, query limited information)"},
		tabletest.Rows(x.Ask("sort=oldest", "fields=AccessMask,GrantedAccess").Table, "AccessMask", "GrantedAccess"))
	for _, filter := range []string{"contains=DCSync", "where=Properties~replicate", "contains=read memory",
		"where=AccessMask~delete", "contains=write attributes"} {
		assert.Equal(t, 1, x.Ask(filter).Matched, filter)
	}
}
