package record

import (
	"cmp"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/sdk"
)

// A Comparison is one condition of a where argument. It never holds for a record
// without the field, even with !=.
type Comparison struct {
	// Field is the one that is compared.
	Field   *Field
	negated bool
	// tests has one for each alternative.
	tests []func(value string) bool
	// listed is the unquoted value if it has a comma, which may have been meant as "or".
	listed        string
	tried, fitted bool
}

const opening = `([\p{L}_][\p{L}\w. -]*?)\s*(!=|<>|==|!~|>=|<=|=|~|>|<)\s*`

var (
	firstCondition = regexp.MustCompile(`^\s*` + opening)
	// A comma parts two conditions only if a field and an operator follow it.
	nextCondition = regexp.MustCompile(`(?:,|\s(?i:and)\s|&&)\s*(` + opening + `)`)
	otherwise     = regexp.MustCompile(`\s(?i:or)\s+` + opening)
	quoted        = regexp.MustCompile(`^(?:"([^"]*)"|'([^']*)')\s*(?:,|(?i:and)\s|&&|$)`)
	// A value copied from a result has its meaning beside it.
	explained = regexp.MustCompile(`^((?:0x|%%|S-)?[\dA-Fa-f-]+) \(.*\)$`)
)

// ParseWhere reads conditions such as LogonType=10|3,User!=SYSTEM,Image~temp.
func ParseWhere(where string) ([]*Comparison, error) {
	var all []*Comparison
	for rest := strings.TrimRight(where, " ,"); rest != ""; {
		m := firstCondition.FindStringSubmatch(rest)
		if m == nil {
			return nil, sdk.Errorf(sdk.Invalid, "cannot read %q in where; write Field=value, with commas "+
				"between conditions. Operators: = != ~ !~ < <= > >=", rest)
		}
		operator := m[2]
		c := &Comparison{Field: Named(m[1]), negated: operator[0] == '!' || operator == "<>"}
		values, after, err := c.cutValues(rest[len(m[0]):])
		if err != nil {
			return nil, err
		}
		for _, value := range withUnescaped(values) {
			test, err := newTest(operator, value)
			if err != nil {
				return nil, err
			}
			c.tests = append(c.tests, test)
		}
		all, rest = append(all, c), after
	}
	return all, nil
}

// cutValues returns the alternatives that open text, and the conditions after them.
func (c *Comparison) cutValues(text string) (values []string, rest string, err error) {
	if q := quoted.FindStringSubmatch(text); q != nil {
		return []string{q[1] + q[2]}, text[len(q[0]):], nil
	}
	if at := nextCondition.FindStringSubmatchIndex(text); at != nil {
		text, rest = text[:at[0]], text[at[2]:]
	}
	if otherwise.MatchString(text) {
		return nil, "", sdk.Errorf(sdk.Invalid, "where has no OR; for either of two values write %s=a|b", c.Field.Name)
	}
	for value := range strings.SplitSeq(text, "|") {
		value = explained.ReplaceAllString(strings.Trim(value, ` "'`), "$1")
		if strings.Contains(value, ",") {
			c.listed = text
		}
		values = append(values, value)
	}
	return values, rest, nil
}

// withUnescaped adds, for each value that may have been copied from JSON, the text that it stands for there.
func withUnescaped(values []string) []string {
	for _, value := range values {
		bare := strings.NewReplacer(`\\`, "", `\"`, "").Replace(value)
		if bare != value && !strings.Contains(bare, `\`) {
			values = append(values, strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(value))
		}
	}
	return values
}

func newTest(operator, want string) (func(string) bool, error) {
	limit, numeric := number(want)
	if network, err := netip.ParsePrefix(want); err == nil &&
		(operator == "<>" || !strings.ContainsAny(operator, "<>")) {
		text := NewText(want)
		return func(value string) bool { return inNetwork(network, value) || Index(text, value) >= 0 }, nil
	}
	switch operator {
	case "~", "!~":
		text := NewText(want)
		return func(value string) bool { return Index(text, value) >= 0 }, nil
	case "<", "<=", ">", ">=":
		return newOrderTest(operator, want)
	}
	if strings.Contains(want, "*") {
		return wildcard(strings.Split(strings.ToLower(want), "*")), nil
	}
	if first, _, listed := strings.Cut(want, ","); listed && strings.Trim(want, "0123456789, ") == "" {
		return nil, sdk.Errorf(sdk.Invalid, "for either of several values write %s|..., not %s", first, want)
	}
	return func(value string) bool {
		if numeric {
			n, ok := number(value)
			return ok && n == limit
		}
		return strings.EqualFold(value, want) || Unmapped(value) == Unmapped(want)
	}, nil
}

func newOrderTest(operator, want string) (func(string) bool, error) {
	if _, isNumber := compareNumbers(want, want); !isNumber {
		return nil, sdk.Errorf(sdk.Invalid, "%s needs a number, not %q; for times use since and until", operator, want)
	}
	return func(value string) bool {
		order, isNumber := compareNumbers(value, want)
		return isNumber && (order == 0 && len(operator) == 2 || order != 0 && (order < 0) == (operator[0] == '<'))
	}, nil
}

// compareNumbers is exact for whole numbers, and takes fractions and negative ones too.
func compareNumbers(a, b string) (order int, areNumbers bool) {
	wholeA, isWholeA := number(a)
	wholeB, isWholeB := number(b)
	if isWholeA && isWholeB {
		return cmp.Compare(wholeA, wholeB), true
	}
	realA, errA := strconv.ParseFloat(a, 64)
	realB, errB := strconv.ParseFloat(b, 64)
	return cmp.Compare(realA, realB), errA == nil && errB == nil && !math.IsNaN(realA-realB)
}

func wildcard(parts []string) func(string) bool {
	return func(value string) bool {
		rest, ok := strings.CutPrefix(strings.ToLower(value), parts[0])
		for _, part := range parts[1 : len(parts)-1] {
			if ok {
				_, rest, ok = strings.Cut(rest, part)
			}
		}
		return ok && strings.HasSuffix(rest, parts[len(parts)-1])
	}
}

// number reads decimal or hexadecimal, so that 0x1f4 equals 500.
func number(s string) (uint64, bool) {
	base := 10
	if len(s) > 2 && s[0] == '0' && s[1]|0x20 == 'x' {
		s, base = s[2:], 16
	}
	n, err := strconv.ParseUint(s, base, 64)
	return n, err == nil
}

// Holds implements Predicate.
func (c *Comparison) Holds(r Record) bool {
	values := c.Field.Values(r)
	if len(values) == 0 {
		return false
	}
	explainer, hasCodes := r.(Explainer)
	fits := false
	for i := 0; i < len(values) && !fits; i++ {
		value := strings.TrimSpace(values[i]) // Windows pads some, such as "NtLmSsp "
		fits = c.fits(value)
		if !fits && hasCodes {
			shown := explainer.Explain(c.Field, value)
			fits = shown != value && c.FitsExplained(shown)
		}
	}
	c.tried = true
	c.fitted = c.fitted || fits
	return fits != c.negated
}

func (c *Comparison) fits(value string) bool {
	return slices.ContainsFunc(c.tests, func(test func(string) bool) bool { return test(value) })
}

// FitsExplained tries "code (meaning)" whole, and each meaning in it, with and without a "Topic: " before it.
func (c *Comparison) FitsExplained(shown string) bool {
	return c.fits(shown) || slices.ContainsFunc(strings.Split(shown, " (")[1:], func(rest string) bool {
		meaning, _, _ := strings.Cut(rest, ")")
		_, bare, hasTopic := strings.Cut(meaning, ": ")
		return c.fits(meaning) || hasTopic && c.fits(bare)
	})
}

// check catches a,b written for a|b, which would otherwise read as "nothing found".
func (c *Comparison) check() error {
	if c.listed == "" || !c.tried || c.fitted {
		return nil
	}
	return sdk.Errorf(sdk.Invalid, "no %s here matches %q as one value; for either of several write a|b, "+
		"or put a value that has a comma in quotes", c.Field.Name, c.listed)
}
