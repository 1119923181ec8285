package abi

// ContinueRequest says that this call is a later page of a result. From then on
// it sees each file as the first page did, where the file has only grown since.
type ContinueRequest struct {
	// Follow shows such a file at its new size instead.
	Follow bool `json:"follow,omitempty"`
}

// FirstPage describes the latest call by the same agent, to the same tool, whose
// arguments differed only in those that choose a page.
type FirstPage struct {
	// Time is when that call began, in Unix nanoseconds, or zero if there was none in the last day.
	Time int64 `json:"time,omitempty"`
}

// FinishRequest ends a page.
type FinishRequest struct {
	// More says that another page follows this one.
	More bool `json:"more,omitempty"`
}

// Changes names the first few files and folders that are not as they were first seen.
type Changes struct {
	// Changed are those that this call saw in their new state.
	Changed []string `json:"changed,omitempty"`
	// Grown are those that it saw as the first page did.
	Grown []string `json:"grown,omitempty"`
	// Unmarked says that the host could not note what this first page saw.
	Unmarked bool `json:"unmarked,omitempty"`
}
