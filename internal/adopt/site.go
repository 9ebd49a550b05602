package adopt

import (
	"errors"
	"fmt"
	"slices"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/release/family"
)

// A site is a block that says, or by default implies, which provider a resource uses.
type site struct {
	block *block
	// written is its provider argument, if it has one.
	written *reference
}

// sites lists the blocks to edit, or says why one of them cannot be read.
func (r *resource) sites() ([]site, error) {
	var sites []site
	for _, b := range append(blocksDeciding(r.blocks, "provider"), r.imports...) {
		s := site{block: b}
		if attribute := b.attribute("provider"); attribute != nil {
			ref, ok := parseReference(attribute.Expr)
			if !ok {
				return nil, fmt.Errorf("the provider argument at %s is not a plain reference", b)
			}
			s.written = &ref
		} else if b.Type == "import" && len(r.blocks) > 0 {
			continue // it follows its resource
		}
		sites = append(sites, s)
	}
	return sites, nil
}

func (r *resource) finding(reason string) Finding {
	return slices.Concat(r.blocks, r.imports)[0].finding(r.address, reason)
}

// adopted reports that Adopt has pointed the site at our provider.
func (s site) adopted() bool {
	if s.written == nil || s.block.file.whyNotEditable != "" {
		return false
	}
	_, added := s.block.file.addedAt(s.written.whole.End.Byte)
	_, _, changed := s.block.file.formerAt(s.written.whole.End.Byte)
	return s.written.first == release.Name && (added || changed)
}

// errByHand says that the user has pointed a resource at our provider already.
var errByHand = errors.New("adopted by hand")

// connection returns the official configuration that the site uses, or used.
func (s site) connection(r *resource) (connection, error) {
	localName, alias := string(family.Of(r.kind)), ""
	if s.written != nil {
		localName, alias = s.written.first, s.written.second
	}
	source := r.module.source(localName)
	f := family.Of(r.kind)
	switch {
	case s.adopted():
		if c, ok := connectionOf(alias); ok && c.family == f {
			return c, nil
		}
		return connection{}, errByHand
	case isOurs(source) || localName == release.Name:
		return connection{}, errByHand
	case !isOfficial(f, source):
		return connection{}, fmt.Errorf("its provider is %s, not hashicorp/%s", source, f)
	case s.block.file.whyNotEditable != "":
		return connection{}, s.block.checkEditable()
	case s.written != nil && !plainPattern.MatchString(s.block.file.text(s.written.names)):
		return connection{}, fmt.Errorf("the provider argument at %s is not a plain reference", s.block)
	case f == family.Time && s.written != nil && s.block.file.key(*s.written) != "":
		return connection{}, fmt.Errorf("the provider argument at %s has an instance key", s.block)
	}
	return connection{f, alias}, nil
}

func (s site) point(c connection) {
	f, ours := s.block.file, ourReference(c.ourAlias())
	if s.written == nil {
		s.block.addFirst("provider = " + ours)
		return
	}
	names, end := s.written.names, s.written.whole.End.Byte
	f.replace(names.Start.Byte, names.End.Byte, ours)
	f.replace(end, end, " "+wasOpen+f.text(names)+commentClose)
}
