package intel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"cordon/modules/sdk"
)

// object is what matters of any STIX object.
type object struct {
	Type         string `json:"type"`
	ID           string `json:"id"`
	Name         string `json:"name"`
	Modified     string `json:"modified"`
	Revoked      bool   `json:"revoked"`
	Pattern      string `json:"pattern"`
	PatternType  string `json:"pattern_type"`
	ValidUntil   string `json:"valid_until"`
	Relationship string `json:"relationship_type"`
	Source       string `json:"source_ref"`
	Target       string `json:"target_ref"`
}

// bundle holds the latest version of each object, in the file's order.
type bundle struct {
	objects []*object
	byID    map[string]*object
	held    int
}

// maxBundleBytes leaves room in a call's memory for the values made from it.
const maxBundleBytes = 60 << 20

// read takes a bundle, a TAXII envelope or a bare array, an object at a time:
// descriptions are most of a feed, and are never held.
func (b *bundle) read(d *json.Decoder) error {
	opener, err := d.Token()
	if err != nil {
		return err
	}
	for d.More() {
		if opener == json.Delim('[') {
			err = b.readObject(d)
		} else {
			err = b.readMember(d)
		}
		if err != nil {
			return err
		}
	}
	if opener == json.Delim('[') || opener == json.Delim('{') {
		_, err = d.Token()
		return err
	}
	return errors.New("objects must be an array")
}

func (b *bundle) readMember(d *json.Decoder) error {
	key, err := d.Token()
	if err != nil {
		return err
	}
	if key != "objects" {
		return d.Decode(new(json.RawMessage))
	}
	if opener, err := d.Token(); err != nil || opener != json.Delim('[') {
		return cmp.Or(err, errors.New("objects must be an array"))
	}
	for d.More() {
		if err := b.readObject(d); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}

func (b *bundle) readObject(d *json.Decoder) error {
	o := new(object)
	// A custom object may use these names for other things.
	var mistyped *json.UnmarshalTypeError
	if err := d.Decode(o); err != nil && (!errors.As(err, &mistyped) || o.Type == "indicator") {
		return err
	}
	if o.Pattern != "" { // no other type has one
		o.Type = "indicator"
	}
	if o.Name == "" && o.Type != "indicator" && o.Type != "relationship" {
		return nil
	}
	b.held += 256 + len(o.ID) + len(o.Name) + len(o.Pattern) + len(o.Source) + len(o.Target)
	switch earlier := b.byID[o.ID]; {
	case b.held > maxBundleBytes:
		return sdk.Errorf(sdk.TooLarge,
			"its indicators and relationships take over %d MiB, about 150,000 objects; split it", maxBundleBytes>>20)
	case earlier == nil || o.ID == "":
		b.objects, b.byID[o.ID] = append(b.objects, o), o
	case !timestamp(o.Modified).Before(timestamp(earlier.Modified)):
		*earlier = *o
	}
	return nil
}

// timestamp is zero for text that is not one.
func timestamp(text string) time.Time {
	t, _ := time.Parse(time.RFC3339Nano, text)
	return t
}

func (f *feed) readSTIX(r io.Reader) error {
	b, d := bundle{byID: map[string]*object{}}, json.NewDecoder(r)
	if err := readDocuments(d, "STIX bundle", func() error { return b.read(d) }); err != nil {
		return err
	}

	links := map[string][]string{}
	for _, o := range b.objects {
		if o.Type == "relationship" && o.Relationship == "indicates" && !o.Revoked {
			link := o.Target // the feed may not hold it
			if target := b.byID[o.Target]; target != nil {
				link = target.Type + ": " + sdk.Clip(target.Name, 200)
			}
			links[o.Source] = append(links[o.Source], link)
		}
	}
	// The largest feed does not fit in memory in both forms.
	b.byID = nil
	for i, o := range b.objects {
		if b.objects[i] = nil; o.Type == "indicator" {
			if err := f.addIndicator(o, links[o.ID]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *feed) addIndicator(o *object, links []string) error {
	if f.indicators%1024 == 1023 && sdk.TimeIsShort() {
		return errFeedTooSlow
	}
	validUntil, err := f.validUntil(o.ValidUntil)
	if err != nil {
		return fmt.Errorf("valid_until of %s: %w", sdk.Clip(o.ID, 60), err)
	}
	if o.PatternType != "" && o.PatternType != "stix" {
		f.cannotEvaluate(notEvaluated, o.PatternType+" rule "+cmp.Or(o.Name, o.ID))
		return f.add(nil, nil, o.Revoked, endingAt(validUntil))
	}
	values, whole := f.readPattern(o.Pattern)
	if len(values) == 0 {
		f.cannotEvaluate(notEvaluated, cmp.Or(o.Pattern, o.ID))
	} else if !whole {
		f.cannotEvaluate(partlyEvaluated, o.Pattern)
	}
	if links == nil && o.Name != "" {
		links = []string{"indicator: " + o.Name}
	}
	return f.add(values, links[:min(len(links), maxLinks)], o.Revoked, endingAt(validUntil))
}
