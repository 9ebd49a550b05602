package manifest

import (
	"errors"
	"fmt"
	"slices"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

func hasRollout(ref kube.Ref) bool {
	return ref.Group() == "apps" && slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, ref.Kind)
}

// unmetRollout is expectation.unmet for a rollout, which is over when `kubectl
// rollout status` would say so.
func unmetRollout(object tree.Value) (string, error) {
	spec, status := object.Get("spec"), object.Get("status")
	if spec.Get("updateStrategy", "type").Text() == "OnDelete" {
		return "", errors.New("its update strategy is OnDelete, so there is no rollout to wait for")
	}
	if isBehind(status, object) {
		return "its controller had not yet seen the change", nil
	}
	// short describes the first counter of the status that is below want.
	short := func(want int64, counters ...string) string {
		for _, counter := range counters {
			if have := status.Get(counter).Int(); have < want {
				return fmt.Sprintf("status.%s was %d of %d", counter, have, want)
			}
		}
		return ""
	}
	replicas := spec.Get("replicas").Int()
	switch object.Get("kind").Text() {
	case "DaemonSet":
		return short(status.Get("desiredNumberScheduled").Int(), "updatedNumberScheduled", "numberAvailable"), nil
	case "StatefulSet":
		if unmet := short(replicas, "readyReplicas"); unmet != "" {
			return unmet, nil
		}
		if partition := spec.Get("updateStrategy", "rollingUpdate", "partition"); !partition.IsNull() {
			return short(replicas-partition.Int(), "updatedReplicas"), nil
		}
		if !status.Get("updateRevision").Equal(status.Get("currentRevision")) {
			return "some pods were still of the old revision", nil
		}
		return "", nil
	default:
		if conditionOf(object, "Progressing").Get("reason").Text() == "ProgressDeadlineExceeded" {
			return "", errors.New("its rollout exceeded spec.progressDeadlineSeconds")
		}
		if unmet := short(replicas, "updatedReplicas"); unmet != "" {
			return unmet, nil
		}
		updated := status.Get("updatedReplicas").Int()
		if old := status.Get("replicas").Int() - updated; old > 0 {
			return fmt.Sprintf("%d old replicas had not yet stopped", old), nil
		}
		return short(updated, "availableReplicas"), nil
	}
}
