package main

import (
	"math"
	"time"

	"cordon/modules/internal/ioc"
	"cordon/modules/sdk/wire"
)

type status string

const (
	current status = "current"
	expired status = "expired"
	revoked status = "revoked"
)

// never is the expiry of a listing that has none.
const never = math.MaxInt64

// A listing is one mention of a value in a feed.
type listing struct {
	value
	revoked bool
	// expiry is in Unix microseconds, which reach the year 9999.
	expiry int64
	// linksBack is how far before it the record of its links starts, or zero if it has none.
	linksBack int64
}

func (l *listing) status(now time.Time) status {
	switch {
	case l.revoked:
		return revoked
	case l.expiry <= now.UnixMicro():
		return expired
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
	w.Int64(l.expiry)
	w.Int64(l.linksBack)
}

func decodeListing(r *wire.Reader) (l listing) {
	if network := r.Bytes(); len(network) > 0 {
		_ = l.network.UnmarshalBinary(network) // encode wrote it
	}
	l.kind, l.text, l.fileName = ioc.Kind(r.Int()), r.Text(), r.Bool()
	l.revoked, l.expiry, l.linksBack = r.Bool(), r.Int64(), r.Int64()
	return l
}
