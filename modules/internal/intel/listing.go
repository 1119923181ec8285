package intel

import (
	"time"

	"cordon/modules/internal/ioc"
	"cordon/modules/sdk/wire"
)

type status string

const (
	current status = "current"
	// uncertain is for a date that cannot be read, or that has passed in only one of its readings.
	uncertain status = "uncertain"
	expired   status = "expired"
	revoked   status = "revoked"
)

// rank is lower for the status that wins, where a value is listed twice.
func (s status) rank() int {
	switch s {
	case current:
		return 0
	case uncertain:
		return 1
	}
	return 2
}

func (s status) isSetApart() bool { return s == expired || s == revoked }

// A listing is one mention of a value in a feed.
type listing struct {
	value
	revoked bool
	expiry  ending
	// linksBack is how far before it the record of its links starts, or zero if it has none.
	linksBack int64
}

func (l *listing) status(now time.Time) status {
	switch {
	case l.revoked:
		return revoked
	case l.expiry.latest <= now.UnixMicro():
		return expired
	case l.expiry.earliest <= now.UnixMicro():
		return uncertain
	}
	return current
}

func (l *listing) encode(w *wire.Writer) {
	var network []byte
	if l.network.IsValid() {
		network, _ = l.network.MarshalBinary() // it cannot fail
	}
	w.Bytes(network)
	w.Int(int(l.kind))
	w.Text(l.text)
	w.Bool(l.fileName)
	w.Bool(l.revoked)
	w.Int64(l.expiry.earliest)
	w.Int64(l.expiry.latest)
	w.Int64(l.linksBack)
}

func decodeListing(r *wire.Reader) (l listing) {
	if network := r.Bytes(); len(network) > 0 {
		_ = l.network.UnmarshalBinary(network) // encode wrote it
	}
	l.kind, l.text, l.fileName = ioc.Kind(r.Int()), r.Text(), r.Bool()
	l.revoked, l.expiry, l.linksBack = r.Bool(), ending{r.Int64(), r.Int64()}, r.Int64()
	return l
}
