package main

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
)

// object is a JSON object that keeps the order of a record's fields.
type object []logs.Field

// moreFields names an object's last member, if that counts the fields left out.
const moreFields = "…"

func (o object) without(i int) object { return slices.Delete(o, i, i+1).withMore(1) }

func (o object) withMore(n int) object {
	if last := len(o) - 1; last >= 0 && o[last].Name == moreFields {
		before, _ := strconv.Atoi(strings.TrimSuffix(o[last].Value, " more")) // this function wrote it
		o, n = o[:last], n+before
	}
	if n == 0 {
		return o
	}
	return append(o, logs.Field{Name: moreFields, Value: strconv.Itoa(n) + " more"})
}

// MarshalJSON joins the values of a field that repeats, since a JSON reader would keep only one.
func (o object) MarshalJSON() ([]byte, error) {
	var joined object
	for _, f := range o {
		if at := slices.IndexFunc(joined, func(g logs.Field) bool { return g.Name == f.Name }); at >= 0 {
			joined[at].Value += ", " + f.Value
		} else {
			joined = append(joined, f)
		}
	}
	members := make([][]byte, len(joined))
	for i, f := range joined {
		name, nameErr := sdk.JSON(f.Name)
		value, valueErr := sdk.JSON(f.Value)
		if err := cmp.Or(nameErr, valueErr); err != nil {
			return nil, err
		}
		members[i] = slices.Concat(name, []byte(":"), value)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}
