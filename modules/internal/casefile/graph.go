package casefile

import (
	"cmp"
	"slices"
	"strings"
)

// A Node is an entity, and the evidence that is about it.
type Node struct {
	Entity Entity
	// Evidence is in the order of the timeline.
	Evidence []*Item
	Score    int

	found sightings
}

// Risk scores the entity by its own evidence, as Case.Risk scores the case.
func (n *Node) Risk() Risk { return n.found.risk() }

// Nodes returns the case's entities: the riskiest first, and then those with most evidence.
func (c *Case) Nodes() []*Node {
	var nodes []*Node
	byEntity := map[Entity]*Node{}
	var findings []*Finding
	for _, it := range c.Evidence {
		findings = slices.AppendSeq(findings[:0], c.EachFinding(it))
		for entity := range it.EachEntity() {
			n := byEntity[entity]
			if n == nil {
				n = &Node{Entity: entity}
				byEntity[entity], nodes = n, append(nodes, n)
			}
			n.Evidence = append(n.Evidence, it)
			for _, f := range findings {
				n.found.add(f, it)
			}
		}
	}
	for _, n := range nodes {
		n.Score = n.found.score()
	}
	slices.SortFunc(nodes, func(a, b *Node) int {
		if order := cmp.Or(b.Score-a.Score, len(b.Evidence)-len(a.Evidence)); order != 0 {
			return order
		}
		return cmp.Compare(a.Entity, b.Entity)
	})
	return nodes
}

// A Link ties an entity to another, by the evidence that is about both.
type Link struct {
	To       *Node
	Evidence []*Item
}

// Links returns a node's links to some of the others: the best attested first, and then in the order of the others.
func (n *Node) Links(others []*Node) []Link {
	shared := map[Entity][]*Item{}
	for _, it := range n.Evidence {
		for entity := range it.EachEntity() {
			shared[entity] = append(shared[entity], it)
		}
	}
	var links []Link
	for _, other := range others {
		if other != n && shared[other.Entity] != nil {
			links = append(links, Link{other, shared[other.Entity]})
		}
	}
	slices.SortStableFunc(links, func(a, b Link) int { return len(b.Evidence) - len(a.Evidence) })
	return links
}

// Find returns the nodes that some words name: "account:admin", "admin", "CORP\admin", or a file's last name.
func Find(nodes []*Node, words string) (found []*Node) {
	words = strings.ToLower(strings.Trim(words, ` "'`))
	for _, fits := range []func(Entity) bool{
		func(e Entity) bool { return strings.EqualFold(string(e), words) },
		func(e Entity) bool { return strings.EqualFold(e.Name(), words) },
		func(e Entity) bool { return e.Kind() == Host && e.Name() == HostName(words) },
		func(e Entity) bool { return strings.EqualFold(lastName(e.Name()), lastName(words)) },
	} {
		for _, n := range nodes {
			if fits(n.Entity) {
				found = append(found, n)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

func lastName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// HostName returns the one name of a machine that logs call PC, pc and PC.example.com.
func HostName(name string) string {
	if short, _, _ := strings.Cut(name, "."); strings.Trim(short, "0123456789") != "" {
		name = short
	}
	return strings.ToLower(name)
}
