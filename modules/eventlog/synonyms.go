package main

import (
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// synonyms has other names for the common fields. They hold for a record that has no field of that name.
var synonyms = func() map[*record.Field]*record.Field {
	all := map[*record.Field]*record.Field{}
	for common, names := range map[string]string{
		"source": "ip,ip_address,src_ip,source_ip,source_address", "user": "username,user_name",
		"host": "hostname", "time": "timestamp",
	} {
		for _, f := range record.ParseFields(names) {
			all[f] = record.Named(common)
		}
	}
	return all
}()

// noteSynonyms says how each synonym in a query is read: ip could have been meant for either end of a connection.
func noteSynonyms(plan record.Query, gaps *sdk.Gaps) {
	note := func(f *record.Field) {
		if common := synonyms[f]; common != nil {
			gaps.Add(f.Name + " was read as " + common.Name + ", in any record that has no field of that name")
		}
	}
	for _, f := range plan.Typed {
		note(f)
	}
	for _, c := range plan.Where {
		note(c.Field)
	}
}
