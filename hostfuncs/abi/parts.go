package abi

// MaxParts is how many parts a call may have started and not yet collected.
const MaxParts = 32

// PartRequest starts a part, whose input is its body, or collects one.
type PartRequest struct {
	// Collect waits for the oldest part, and gives its result or its error.
	Collect bool `json:"collect,omitempty"`
	Payload
}

// Bytes is a message that is only a body.
type Bytes struct {
	Payload
}

// MaxIndexBytes bounds a prepared data set.
const MaxIndexBytes = 1 << 30

// IndexRequest reads part of what the module made of a data set.
type IndexRequest struct {
	Set    string `json:"set"`
	Offset int64  `json:"offset,omitempty"`
	Length int    `json:"length,omitempty"`
}

// IndexResponse gives the size of the whole index. Its body holds the bytes read.
type IndexResponse struct {
	Size int64 `json:"size"`
	Payload
}
