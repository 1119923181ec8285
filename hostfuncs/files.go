package hostfuncs

import (
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/trail"
)

func filesList(c *Call, r abi.ListRequest) (abi.Batch, error) {
	if c.FixedList != nil {
		return c.FixedList(r)
	}
	return c.Files.List(r)
}

func filesRead(c *Call, r abi.ReadRequest) (abi.ReadResponse, error) { return c.Files.Read(r) }
func filesScan(c *Call, r abi.ScanRequest) (abi.Batch, error)        { return c.Files.Scan(r) }
func filesHash(c *Call, r abi.HashRequest) (abi.Digests, error)      { return c.Files.Hash(r) }

func dataList(c *Call, r abi.ListRequest) (abi.Batch, error) {
	return inSet(c, r.Set, (*files.Session).List, r)
}

func dataRead(c *Call, r abi.ReadRequest) (abi.ReadResponse, error) {
	return inSet(c, r.Set, (*files.Session).Read, r)
}

func dataScan(c *Call, r abi.ScanRequest) (abi.Batch, error) {
	return inSet(c, r.Set, (*files.Session).Scan, r)
}

func inSet[Request, Response any](c *Call, set string, run func(*files.Session, Request) (Response, error), r Request) (none Response, err error) {
	session, ok := c.Data[set]
	if !ok {
		return none, trail.Faultf("unknown_data_set", abi.Denied, "policy names no such data set")
	}
	return run(session, r)
}

func policyView(c *Call, _ abi.Empty) (abi.PolicyView, error) { return c.Policy(), nil }

func handleClose(c *Call, r abi.CloseRequest) (abi.Empty, error) {
	return abi.Empty{}, c.Handles.Close(r.Handle)
}

func pageContinue(c *Call, r abi.ContinueRequest) (abi.FirstPage, error) {
	return c.View.Continue(c.Bookmark(), r), nil
}

func pageFinish(c *Call, r abi.FinishRequest) (abi.Changes, error) {
	return c.View.Finish(c.Bookmark(), r), nil
}
