package shard

import "testing"

func TestShardsCoverEveryTypeAndRepeatNoSearch(t *testing.T) {
	type search struct {
		resource string
		seed     uint64
	}
	types := []string{"a", "b", "c", "d", "e"}
	for count := 1; count <= 12; count++ {
		done := map[search]bool{}
		for index := 1; index <= count; index++ {
			dealt, seed := Shard{Index: index, Count: count}.Share(types, 7)
			if len(dealt) == 0 {
				t.Errorf("%d/%d is idle", index, count)
			}
			for _, resource := range dealt {
				if done[search{resource, seed}] {
					t.Errorf("%d/%d repeats %s", index, count, resource)
				}
				done[search{resource, seed}] = true
			}
		}
		for _, resource := range types {
			if !done[search{resource, 7}] {
				t.Errorf("none of %d jobs searches %s with the seed given", count, resource)
			}
		}
	}
}
