package main

import (
	"bytes"
	"errors"
	"fmt"

	"cordon/modules/dependencies/lockfile"
	"cordon/modules/dependencies/osv"
	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
)

// An outcome is the audit of one lock file. It is far smaller than the list of the file's packages.
type outcome struct {
	findings []osv.Finding
	// packages has a hash of each version of a package that was looked for.
	packages []uint64
	// own has the names of local packages, and faults the advisories that could not be evaluated.
	own, includes, faults []string
	// gaps is an encoded sdk.Gaps.
	gaps []byte
	seen sightings
	// pinned has the first few versions that were looked for, as "NAME VERSION".
	pinned []string
}

// auditPackages matches a file's packages, which are of one ecosystem. It gives up when time is short.
func auditPackages(
	name string, file lockfile.File, ecosystem osv.Ecosystem, index *osv.Index, q query,
) (*outcome, error) {
	o := &outcome{includes: file.Includes}
	var gaps sdk.Gaps
	matcher := osv.NewMatcher(index, ecosystem)
	for i, p := range file.Packages {
		if i%1024 == 0 && sdk.TimeIsShort() {
			return nil, aboutFile(name, sdk.Timeout, errLate)
		}
		isChecked := false
		switch {
		case p.Local && p.Name != "":
			o.own = append(o.own, ownName(p.Name))
		case p.Local:
		case p.Name == "":
			gaps.Item("package", "with no name", fmt.Sprintf("%s:%d", name, p.Line))
		case p.Unmatched != "":
			gaps.Item("package", p.Unmatched, fmt.Sprintf("%s (%s:%d)", p.Name, name, p.Line))
		case !matcher.Install(p.Name, p.Version, p.Line):
			gaps.Item("package", "not pinned to one version", fmt.Sprintf("%s (%s:%d)", p.Name, name, p.Line))
		default:
			isChecked = true
		}
		if isChecked && len(o.pinned) < fewPackages {
			o.pinned = append(o.pinned, p.Name+" "+p.Version)
		}
		if q.fits(ecosystem, p.Name, p.Version) {
			o.seen.add(p.Name, p.Version, isChecked)
		}
	}
	if file.Caveat != "" {
		gaps.Item("file", "without "+file.Caveat, name)
	}
	if err := matcher.Match(checkTime); err != nil {
		return nil, aboutFile(name, sdk.Failed, err)
	}
	var encoded wire.Writer
	gaps.Encode(&encoded)
	o.gaps = encoded.Data
	o.findings, o.packages, o.faults = matcher.Findings(name), matcher.Packages, matcher.Faults
	return o, nil
}

var errLate = errors.New("time ran out; give it alone as path, or raise modules.dependencies.call_seconds")

func checkTime() error {
	if sdk.TimeIsShort() {
		return errLate
	}
	return nil
}

// aboutFile names the file in an error, which has the given code unless it is errLate.
func aboutFile(name string, code sdk.Code, err error) error {
	if errors.Is(err, errLate) {
		code, err = sdk.Timeout, errLate
	}
	return sdk.Errorf(code, "%s: %s", name, sdk.AsError(err).Message)
}

// toLineFeeds rewrites CRLF and CR in place: pip, for one, takes a lone CR for the end of a line.
func toLineFeeds(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	rewritten := text[:0]
	for {
		line, rest, found := bytes.Cut(text, []byte("\r"))
		rewritten = append(rewritten, line...)
		if !found {
			return rewritten
		}
		rewritten = append(rewritten, '\n')
		text = bytes.TrimPrefix(rest, []byte("\n"))
	}
}

func (o *outcome) encode() []byte {
	var w wire.Writer
	w.Texts(o.own)
	w.Texts(o.includes)
	w.Texts(o.faults)
	w.Bytes(o.gaps)
	w.Texts(o.seen.checked)
	w.Texts(o.seen.unchecked)
	w.Texts(o.pinned)
	w.Int(len(o.packages))
	for _, hash := range o.packages {
		w.Int64(int64(hash))
	}
	osv.EncodeFindings(&w, o.findings)
	return w.Data
}

func decodeOutcome(name string, encoded []byte) *outcome {
	r := wire.Reader{Data: encoded}
	o := &outcome{own: r.Texts(), includes: r.Texts(), faults: r.Texts(), gaps: r.Bytes()}
	o.seen = sightings{checked: r.Texts(), unchecked: r.Texts()}
	o.pinned = r.Texts()
	o.packages = make([]uint64, r.Int())
	for i := range o.packages {
		o.packages[i] = uint64(r.Int64())
	}
	o.findings = osv.DecodeFindings(&r, name)
	return o
}
