package casebook

import (
	"container/list"
	"time"
)

const (
	// retryAfter is how long a failure is kept. Its cause may pass, but polling must not repeat it into the log.
	retryAfter = 5 * time.Minute
	// answerOverhead is counted for each answer, so that empty ones are bounded too.
	answerOverhead = 1 << 10
)

type question struct {
	tool, format, caseID string
	evidence             int
}

type answer struct {
	question
	revision string
	asked    time.Time
	content  []byte
	err      error
}

// An answerCache keeps the latest answer to each question. When they take more bytes than it has room for, it
// drops those that were used longest ago. It is not safe for concurrent use.
type answerCache struct {
	room, used int
	// recent has each answer, the last used first.
	recent     list.List
	byQuestion map[question]*list.Element
}

// get returns the kept answer for a revision, or else that of ask.
func (c *answerCache) get(q question, revision string, now time.Time, ask func() ([]byte, error)) ([]byte, error) {
	if element := c.byQuestion[q]; element != nil {
		kept := element.Value.(answer)
		if kept.revision == revision && (kept.err == nil || now.Sub(kept.asked) < retryAfter) {
			c.recent.MoveToFront(element)
			return kept.content, kept.err
		}
		c.drop(element)
	}
	content, err := ask()
	if c.byQuestion == nil {
		c.byQuestion = map[question]*list.Element{}
	}
	c.byQuestion[q] = c.recent.PushFront(answer{q, revision, now, content, err})
	c.used += len(content) + answerOverhead
	for c.used > c.room {
		c.drop(c.recent.Back())
	}
	return content, err
}

func (c *answerCache) drop(element *list.Element) {
	dropped := c.recent.Remove(element).(answer)
	delete(c.byQuestion, dropped.question)
	c.used -= len(dropped.content) + answerOverhead
}
