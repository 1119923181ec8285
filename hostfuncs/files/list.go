package files

import "cordon/hostfuncs/abi"

// List starts or continues a listing.
func (s *Session) List(r abi.ListRequest) (abi.Batch, error) {
	if r.Cursor != 0 {
		return s.batch(r.Cursor, false)
	}
	if r.Self {
		return s.describe(r.Selection)
	}
	w, _, err := newWalk(r.Selection, r.Body)
	if err != nil {
		return abi.Batch{}, err
	}
	handle, c, err := s.newCursor(r.Want, partPieces*pieceBytes+len(r.Body))
	if err != nil {
		return abi.Batch{}, err
	}
	out := newPart()
	c.parts <- out
	close(c.parts)
	var p piece
	w.Sizes = !r.NamesOnly
	w.pause = func() bool {
		p.coverage, w.Coverage = w.Coverage, abi.Coverage{}
		sent := c.put(out, p)
		p = piece{}
		return sent
	}
	w.Visit = func(e *Entry) bool {
		p.rows = abi.AppendEntry(p.rows, e.Entry)
		p.count++
		w.Coverage.Reached = e.Path
		return len(p.rows) < pieceBytes || w.pause()
	}
	go func() {
		defer close(out.pieces)
		err := c.session.Walk(r.Path, w)
		p.err = err
		w.pause()
	}()
	return s.batch(handle, false)
}

func (s *Session) describe(sel abi.Selection) (batch abi.Batch, err error) {
	p, err := s.resolve(sel.Path)
	if err != nil {
		return batch, err
	}
	defer p.dir.release()
	s.options.Trail.Touch(display(p.real))
	e := s.entryAt(p)
	if sel.Archives != "" && s.opensAsFolder(&e) {
		e.Kind, e.Archive = abi.Folder, true
	}
	batch.Body = abi.AppendEntry(nil, e.Entry)
	return batch, nil
}
