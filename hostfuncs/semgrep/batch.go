package semgrep

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cordon/hostfuncs/abi"
)

const (
	// fileWeight is what a file costs Semgrep apart from its size, in bytes.
	fileWeight = 512
	// maxGrowth bounds a batch by the one before it, whose files may have been unusually easy.
	maxGrowth = 16
)

// A batch is one finished run of Semgrep, over the next few files of a stage.
type batch struct {
	report
	folder string
	files  int
}

// runBatches scans the staged files in order, and returns the batches that finished in time. Semgrep
// reports only at its end and is slow to start, so there are few: each is sized to take half of the time left.
func (c Config) runBatches(ctx context.Context, s *stage) (finished []batch, err error) {
	deadline, limited := ctx.Deadline()
	if s.request.Pace <= 0 || !limited {
		whole, err := c.runBatch(ctx, s, s.files, sourceFolder)
		return []batch{whole}, err
	}
	// The last twentieth is for quoting the matches and removing the copies.
	deadline = deadline.Add(-time.Until(deadline) / 20)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	room := float64(s.request.Pace) * time.Until(deadline).Seconds() / 2
	for rest := s.files; len(rest) > 0; {
		next, folder := nextBatch(rest, room), sourceFolder
		if len(next) < len(rest) {
			folder = fmt.Sprintf("batch%d", len(finished))
		}
		started := time.Now()
		b, err := c.runBatch(ctx, s, next, folder)
		if errors.Is(err, context.DeadlineExceeded) {
			break
		} else if err != nil {
			return nil, err
		}
		finished, rest = append(finished, b), rest[len(next):]
		room = weight(next) * min(time.Until(deadline).Seconds()/2/time.Since(started).Seconds(), maxGrowth)
	}
	return finished, nil
}

// nextBatch returns the first files that fit in room, and at least one. It takes
// up to half as much again, if that spares Semgrep another start.
func nextBatch(rest []stagedFile, room float64) []stagedFile {
	if weight(rest) <= 1.5*room {
		return rest
	}
	n := 0
	for ; room >= 0 && n < len(rest); n++ {
		room -= weight(rest[n : n+1])
	}
	return rest[:max(n-1, 1)]
}

func weight(staged []stagedFile) (total float64) {
	for _, file := range staged {
		total += float64(file.size + fileWeight)
	}
	return total
}

// runBatch scans some files in a folder of their own. The last batch is what is left in sourceFolder.
func (c Config) runBatch(ctx context.Context, s *stage, staged []stagedFile, folder string) (batch, error) {
	if folder != sourceFolder {
		if err := s.move(staged, folder); err != nil {
			return batch{}, fmt.Errorf("staging a batch for Semgrep: %w", err)
		}
	}
	covered := slices.ContainsFunc(staged, func(file stagedFile) bool { return file.language != language{} })
	r, err := c.run(ctx, s, folder, covered)
	return batch{r, folder, len(staged)}, err
}

func (s *stage) move(staged []stagedFile, folder string) error {
	for i, file := range staged {
		target := s.path(folder, file.name)
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		if err := os.Rename(s.path(file.folder, file.name), target); err != nil {
			return err
		}
		staged[i].folder = folder
	}
	return s.newProject(folder)
}

// skipTo drops the staged files before a path, which an earlier scan has accounted for.
func (s *stage) skipTo(from string) error {
	if from == "" {
		return nil
	}
	first := slices.IndexFunc(s.files, func(file stagedFile) bool { return file.path == from })
	if first < 0 {
		return abi.Errorf(abi.NotFound, "cannot resume at %s, which is not among the files to scan; "+
			"repeat the first call's arguments, or leave resume out", from)
	}
	fmt.Fprintf(s.digest, "from %d", first)
	err := s.remove(s.files[:first])
	s.files, s.response.Failed = s.files[first:], nil
	return err
}

func (s *stage) remove(staged []stagedFile) error {
	for _, file := range staged {
		if err := os.Remove(s.path(file.folder, file.name)); err != nil {
			return err
		}
	}
	return nil
}
