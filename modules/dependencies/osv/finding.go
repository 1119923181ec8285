package osv

import (
	"cordon/modules/sdk/finding"
	"cordon/modules/sdk/wire"
)

// A Finding is one flaw in one installed version of a package.
type Finding struct {
	finding.Finding
	// CVEs has all its CVE ids, of which Aliases shows some.
	CVEs []string
	// IsFixed says that Package.Upgrade is free of it.
	IsFixed bool
	Package *Package
}

// A Package is an installed version that has findings.
type Package struct {
	Ecosystem     Ecosystem
	Name, Version string
	// Upgrade is the lowest version that fixes all that can be fixed. It is empty if nothing can.
	Upgrade string
	// UpgradeIsAffected says that other advisories affect Upgrade, as they do every version that fixes as much.
	UpgradeIsAffected bool
	IsMalware         bool
}

// EncodeFindings writes what Matcher.Findings returned, in which each package's findings are together.
func EncodeFindings(w *wire.Writer, findings []Finding) {
	w.Int(len(findings))
	for i, f := range findings {
		startsPackage := i == 0 || f.Package != findings[i-1].Package
		w.Bool(startsPackage)
		if startsPackage {
			f.Package.encode(w)
		}
		w.Int(int(f.Severity))
		w.Text(f.Rule)
		w.Int(f.Line)
		w.Text(f.Subject)
		w.Text(f.Message)
		w.Texts(f.Aliases)
		w.Text(f.Fix)
		w.Texts(f.CVEs)
		w.Bool(f.IsFixed)
	}
}

func (p *Package) encode(w *wire.Writer) {
	w.Text(string(p.Ecosystem))
	w.Text(p.Name)
	w.Text(p.Version)
	w.Text(p.Upgrade)
	w.Bool(p.UpgradeIsAffected)
	w.Bool(p.IsMalware)
}

// DecodeFindings reads what EncodeFindings wrote, and places it in the lock file at path.
func DecodeFindings(r *wire.Reader, path string) []Finding {
	findings := make([]Finding, r.Int())
	var p *Package
	for i := range findings {
		if r.Bool() {
			p = &Package{Ecosystem(r.Text()), r.Text(), r.Text(), r.Text(), r.Bool(), r.Bool()}
		}
		shown := finding.Finding{
			Severity: finding.Severity(r.Int()), Rule: r.Text(), Path: path, Line: r.Int(),
			Subject: r.Text(), Message: r.Text(), Aliases: r.Texts(), Fix: r.Text(),
		}
		findings[i] = Finding{Finding: shown, CVEs: r.Texts(), IsFixed: r.Bool(), Package: p}
	}
	return findings
}
