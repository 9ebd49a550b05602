package manifest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

type diagnostics []*tfprotov6.Diagnostic

func failure(summary, format string, a ...any) diagnostics {
	return diagnostics{{Severity: tfprotov6.DiagnosticSeverityError, Summary: summary, Detail: fmt.Sprintf(format, a...)}}
}

func warning(summary, format string, a ...any) diagnostics {
	return diagnostics{{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: summary, Detail: fmt.Sprintf(format, a...)}}
}

func (d diagnostics) hasError() bool {
	return slices.ContainsFunc(d, func(one *tfprotov6.Diagnostic) bool {
		return one.Severity == tfprotov6.DiagnosticSeverityError
	})
}

// at points the diagnostics at an argument. None points at manifest: Terraform
// would print all of its source, with any secret that is written there.
func (d diagnostics) at(argument string) diagnostics {
	for _, diagnostic := range d {
		diagnostic.Attribute = tftypes.NewAttributePath().WithAttributeName(argument)
	}
	return d
}

// writeFailure reports a create or an update that failed, or surely will.
func writeFailure(about subject, err error) diagnostics {
	summary, detail := explain(about, err)
	return failure(summary, "%s", detail)
}

// readFailure reports a GET that failed. A conversion webhook's error may quote the object.
func readFailure(about subject, err error) diagnostics {
	return failure("Cannot read the object", "Reading %s failed: %s.", about.Ref, kube.NewRedactor(about.versions...).Error(err))
}

// dryRunWarning reports a failure of the dry run that need not be one of the apply.
func dryRunWarning(about subject, err error) diagnostics {
	summary, detail := explain(about, err)
	outlook := "The apply will fail in the same way, unless an earlier step of it removes the cause."
	if _, ok := errors.AsType[transitionError](err); ok {
		outlook = "The apply will fail, unless this plan already replaces the resource."
	} else if errors.Is(err, errExists) {
		outlook = "The apply will fail, unless this plan destroys that object first."
	} else if errors.Is(err, kube.ErrNotServed) {
		outlook = "The apply will wait for the kind, until its timeout."
	}
	return warning(summary, "%s\n\nThis comes from a dry run. %s", detail, outlook)
}

// explain gives the cause of a failed write and its remedy.
func explain(about subject, err error) (summary, detail string) {
	ref, status := about.Ref, kube.StatusOf(err)
	transition, isTransition := errors.AsType[transitionError](err)
	_, misplaced := errors.AsType[scopeError](err)
	switch {
	case errors.Is(err, errExists):
		return "Object already exists", fmt.Sprintf("%s exists, and this resource did not create it. To manage it, "+
			"add this block, with the resource's address in `to`:\n\n  import {\n    to = %s.NAME\n    id = %q\n  }\n\n"+
			"If the state has it under another address, use a moved block instead.", ref, TypeName, importID(ref))
	case errors.Is(err, kube.ErrGone), errors.Is(err, errReplaced), errors.Is(err, errReordered), errors.Is(err, errClash):
		return "Object changed since it was read", fmt.Sprintf("Cannot update %s: %s. Plan again, with a refresh.", ref, err)
	case errors.Is(err, kube.ErrNotServed):
		return "Kind is not served", fmt.Sprintf("The cluster serves no %s in %s. Check apiVersion and kind, "+
			"and that this resource depends on whatever installs the definition.", ref.Kind, ref.APIVersion)
	case misplaced:
		return "Invalid manifest", fmt.Sprintf("Cannot apply %s: %s.", ref, err)
	case status.IsFieldConflict():
		return "Fields belong to another manager", fmt.Sprintf("Others have set fields of %s:\n\n%s\n"+
			"To take them over, set force_conflicts = true in a field_manager block. "+
			"To leave them, remove them from the manifest or list them in computed_fields.", ref, conflicts(status))
	case status.IsInUse():
		return "Value is in use", fmt.Sprintf("The server refuses %s: %s", ref, about.quote(err))
	case transition.forbiddenField != "":
		return "Change is refused", fmt.Sprintf("The server refuses this change to %s: %s\n\n"+
			"The manifest does not set %s. If the server filled it in, it can go in place: apply the old manifest with that field "+
			"written out, then make this change without it. Otherwise -replace=ADDRESS deletes the object and creates it again.",
			ref, about.quote(err), transition.forbiddenField)
	case isTransition && transition.certain:
		return "Change cannot be made in place", fmt.Sprintf("The server refuses this change to %s: %s\n\n"+
			"It would take these values on a new object. To delete this one and create it again, "+
			"apply with -replace=ADDRESS, giving the resource's address.", ref, about.quote(err))
	case isTransition:
		return "Change is refused", fmt.Sprintf("The server refuses this change to %s: %s\n\n"+
			"If the field is immutable, -replace=ADDRESS deletes the object and creates it again.", ref, about.quote(err))
	case status.IsMalformed(), status.IsInvalid():
		return "Invalid manifest", fmt.Sprintf("The server refuses %s: %s", ref, about.quote(err))
	case errors.Is(err, context.DeadlineExceeded):
		return "Cluster did not answer in time", fmt.Sprintf("Applying %s failed: %s. Check the connection, or raise the limit in a timeouts block.", ref, err)
	default:
		return "Cannot apply the manifest", fmt.Sprintf("Applying %s failed: %s", ref, about.quote(err))
	}
}

// A subject is the object that a diagnostic is about.
type subject struct {
	kube.Ref
	// versions are the manifests and the object whose values a server may quote.
	versions []tree.Value
}

func subjectOf(prior instance, planned tree.Value) subject {
	return subject{refOf(planned), []tree.Value{planned.Get("manifest"), prior.manifest(), prior.declared, prior.state.Get("object")}}
}

// quote returns an error's text without the values that the server quotes in it.
func (s subject) quote(err error) string {
	status := kube.StatusOf(err)
	if !isSecretRef(s.Ref) || status.Message == "" || status.IsMissingNamespace() {
		return kube.NewRedactor(s.versions...).Error(err)
	}
	return status.WithoutFreeText() + ". The rest of the server's message is withheld, because it may quote the Secret's values."
}

func conflicts(status *kube.StatusError) string {
	var lines strings.Builder
	for _, cause := range status.Details.Causes {
		fmt.Fprintf(&lines, "  %s: %s\n", strings.TrimPrefix(cause.Field, "."), cause.Message)
	}
	return lines.String()
}

func noSuchKind(ref kube.Ref) string {
	return fmt.Sprintf("The cluster serves no version of %s in the group of %s, so it cannot say whether %s exists. "+
		"The resource stays in the state. If its definition is gone for good, remove it with `terraform state rm`.", ref.Kind, ref.APIVersion, ref)
}
