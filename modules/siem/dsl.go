package main

import "encoding/json"

// These are the parts of OpenSearch's query language that are used. Each map has one key, which is a field's name.

type search struct {
	From       int                    `json:"from"`
	Size       int                    `json:"size"`
	TrackTotal bool                   `json:"track_total_hits"`
	Query      clause                 `json:"query"`
	Sort       []map[string]order     `json:"sort,omitempty"`
	Source     []string               `json:"_source,omitempty"`
	Aggs       map[string]aggregation `json:"aggs,omitempty"`
}

type clause struct {
	Bool     *boolean          `json:"bool,omitempty"`
	Term     map[string]value  `json:"term,omitempty"`
	Wildcard map[string]value  `json:"wildcard,omitempty"`
	Phrase   map[string]string `json:"match_phrase,omitempty"`
	Range    map[string]bounds `json:"range,omitempty"`
}

type boolean struct {
	Filter []clause `json:"filter,omitempty"`
	Should []clause `json:"should,omitempty"`
	Not    []clause `json:"must_not,omitempty"`
}

type value struct {
	Value   string `json:"value"`
	AnyCase bool   `json:"case_insensitive,omitempty"`
}

type bounds struct {
	AtLeast int64  `json:"gte,omitempty"`
	AtMost  int64  `json:"lte,omitempty"`
	Format  string `json:"format,omitempty"`
}

type order struct {
	Order    string `json:"order"`
	Unmapped string `json:"unmapped_type"`
}

type aggregation struct {
	Min       *over                  `json:"min,omitempty"`
	Max       *over                  `json:"max,omitempty"`
	Terms     *over                  `json:"terms,omitempty"`
	Dates     *over                  `json:"date_histogram,omitempty"`
	Composite *composite             `json:"composite,omitempty"`
	Aggs      map[string]aggregation `json:"aggs,omitempty"`
}

type over struct {
	Field       string `json:"field"`
	Size        int    `json:"size,omitempty"`
	Interval    string `json:"calendar_interval,omitempty"`
	KeepMissing bool   `json:"missing_bucket,omitempty"`
}

type composite struct {
	Size    int                      `json:"size"`
	Sources []map[string]aggregation `json:"sources"`
	After   json.RawMessage          `json:"after,omitempty"`
}

type found struct {
	TimedOut bool `json:"timed_out"`
	Shards   *struct {
		Total, Successful int
		Failures          []struct{ Reason struct{ Reason string } }
	} `json:"_shards"`
	Hits struct {
		Total struct{ Value int }
		Hits  []struct {
			Source json.RawMessage `json:"_source"`
		}
	}
	Aggregations struct {
		summary
		Groups struct {
			After   json.RawMessage `json:"after_key"`
			Buckets []bucket
		}
	}
}

// A summary is what is asked of all the matches, and of each group. A value is nil if no match has the field.
type summary struct{ First, Last, Level struct{ Value *float64 } }

type bucket struct {
	summary
	Key   map[string]json.RawMessage
	Count int `json:"doc_count"`
	Label struct{ Buckets []struct{ Key string } }
}
