package macos

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"howett.net/plist"
)

// canary stands for a password in an argument or a variable.
const canary = "canary-7f3a"

// A whole list gives its job. One that is cut or added to never gives an error that quotes it.
func FuzzSecretsStayInAJobsArguments(f *testing.F) {
	for i, text := range []string{"", "</string><key>Label</key><string>", `";Label="`, "]]>", "&#0;", "\x00", "é"} {
		f.Add(text, uint16(40*i))
	}
	f.Fuzz(func(t *testing.T, text string, at uint16) {
		secret := text + canary + text
		file := struct {
			Label                string
			ProgramArguments     []string
			EnvironmentVariables map[string]string
		}{"job", []string{"/bin/run", secret}, map[string]string{"Label": secret, "Program": secret}}
		for _, format := range []int{plist.XMLFormat, plist.BinaryFormat} {
			data, err := plist.Marshal(file, format)
			require.NoError(t, err)
			job, err := ReadJob(string(data))
			require.NoError(t, err)
			assert.Len(t, job.Arguments, 1)
			job.Arguments = nil
			assert.Equal(t, Job{Label: "job", Program: "/bin/run", Trigger: "on demand"}, job)

			cut := int(at) % len(data)
			for _, damaged := range []string{string(data[:cut]), string(data[:cut]) + text + string(data[cut:])} {
				if _, err := ReadJob(damaged); err != nil {
					assert.EqualError(t, err, "not a valid launchd property list")
				}
			}
		}
	})
}

// Each array here holds the next one twice, so these few bytes stand for 2^60 values.
func TestAListThatSharesItsPartsIsNotExpanded(t *testing.T) {
	const dictionaryOfOne, textOfNine, arrayOfTwo, yes = 0xd1, 0x59, 0xa2, 0x09
	objects := [][]byte{{dictionaryOfOne, 1, 2}, append([]byte{textOfNine}, "KeepAlive"...)}
	for range 60 {
		next := byte(len(objects) + 1)
		objects = append(objects, []byte{arrayOfTwo, next, next})
	}
	objects = append(objects, []byte{yes})
	data, offsets := []byte("bplist00"), []byte{}
	for _, object := range objects {
		offsets = append(offsets, byte(len(data)))
		data = append(data, object...)
	}
	trailer := []byte{6: 1, 7: 1} // offsets and references have one byte
	for _, number := range []int{len(objects), 0, len(data)} {
		trailer = binary.BigEndian.AppendUint64(trailer, uint64(number))
	}
	job, err := ReadJob(string(slices.Concat(data, offsets, trailer)))
	require.NoError(t, err)
	assert.Equal(t, "on demand", job.Trigger)
}

// A listener and its owner come back as they were printed, whatever comes before them.
func FuzzNoListenerIsLost(f *testing.F) {
	f.Add([]byte{15: 1}, uint16(631), "")
	f.Add([]byte(strings.Repeat("\xfe\x80", 8)), uint16(65535), "tcp6 0 0 fe80::aede:48ff:.1 *.* LISTEN")
	f.Add([]byte{10: 0xff, 11: 0xff, 12: 10}, uint16(1), "LISTEN\nn\np")
	f.Fuzz(func(t *testing.T, raw []byte, port uint16, other string) {
		var address [16]byte
		copy(address[:], raw)
		want := netip.AddrPortFrom(netip.AddrFrom16(address), port)
		listeners, unreadable, err := ReadListeners([]byte(netstatHeading + other + "\n" + netstatRow(want)))
		require.NoError(t, err)
		require.Contains(t, listeners, want)
		rows := slices.DeleteFunc(strings.Split(other, "\n"), func(row string) bool {
			return !strings.Contains(row, "LISTEN")
		})
		assert.Equal(t, 1+len(rows), len(listeners)+unreadable, "each row is listed or counted")

		assert.Equal(t, 501, ReadOwners(fmt.Appendf(nil, "p501\nf5\ntIPv6\nn%s\n%s", want, other))[want])
	})
}

// launchctl also prints the environment, and other tables, around the table of services.
func FuzzOnlyTheTableOfServicesIsRead(f *testing.F) {
	for _, text := range []string{"", "1 - a", "services = {", "\t}"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		other := "\tenvironment = {\n\t\tKEY => " + strings.ReplaceAll(text, "\n", " ") + " " + canary + "\n\t}\n"
		loaded, err := ReadLoaded([]byte("system = {\n" + other + "\tservices = {\n\t\t7 - \tjob\n\t}\n" + other))
		require.NoError(t, err)
		assert.Equal(t, map[string]int{"job": 7}, loaded)
	})
}
