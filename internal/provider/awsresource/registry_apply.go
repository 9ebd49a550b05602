package awsresource

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/asplanned/internal/provider/awsconn"
)

// A create that finds its object there looks again renameLooks times, after a pause
// each, in case a delete is coming. Terraform starts the two halves of a rename
// together, and tells neither of the other.
const (
	renameLooks = 5
	renamePause = 2 * time.Second
)

// A Creation is a resource's part of a create. Nothing else in this apply creates
// or deletes the object from the last call of IsVacant until Write returns.
type Creation struct {
	// IsVacant reads the server, and reports whether nothing is in the way.
	IsVacant func() (bool, error)
	// Write acts on that read. It reports whether the server may have been changed.
	Write func() (written bool)
}

// Create runs a create, unless another instance has created the object in this apply.
func (r *Registry) Create(ctx context.Context, object Object, resp *resource.CreateResponse, creation Creation) {
	e := r.entryOf(ctx, object)
	done, err := e.tryCreate(ctx, resp, creation, false)
	for look := 1; !done && err == nil; look++ {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(renamePause):
			done, err = e.tryCreate(ctx, resp, creation, look == renameLooks)
		}
	}
	if err != nil {
		e.update(func(known *record) { known.CreateFailed = true })
		resp.Diagnostics.AddError("Cannot create "+object.Title, awsconn.Explain(err))
	}
}

func (e entry) tryCreate(ctx context.Context, resp *resource.CreateResponse, creation Creation, last bool) (done bool, err error) {
	leave, err := e.enter(ctx)
	if err != nil {
		return false, err
	}
	defer leave()
	if createdBy, _ := e.update(clearPlans); createdBy != "" {
		resp.Diagnostics.Append(duplicate(e.object))
		return true, nil
	}
	if vacant, err := creation.IsVacant(); err != nil || (!vacant && !last) {
		return false, err
	}
	var id string
	if creation.Write() {
		id = ensureInstanceID(ctx, resp.Private, &resp.Diagnostics)
	}
	e.update(func(known *record) { known.CreatedBy, known.CreateFailed = id, id == "" })
	return true, nil
}

// Delete calls remove, unless another instance has created the object in this apply
// or has failed to. That is a rename, or a replacement under create_before_destroy.
func (r *Registry) Delete(ctx context.Context, object Object, req resource.DeleteRequest, resp *resource.DeleteResponse, remove func() error) {
	e := r.entryOf(ctx, object)
	leave, err := e.enter(ctx)
	if err != nil {
		resp.Diagnostics.AddError("Cannot delete "+object.Title, awsconn.Explain(err))
		return
	}
	defer leave()
	createdBy, createFailed := e.update(clearPlans)
	switch {
	case createdBy != "" && createdBy != instanceKey.Load(ctx, req.Private):
		resp.Diagnostics.AddWarning("Nothing was deleted", fmt.Sprintf(
			"Another resource has just created %s, so this one was only removed from the state.", object.Title))
	case createdBy == "" && createFailed:
		resp.Diagnostics.AddError("Cannot delete "+object.Title, fmt.Sprintf(
			"The resource that was to take its place could not be created, so this one was kept. If this is a rename, add a moved block:\n\n%s", movedBlock))
	default:
		if err := remove(); err != nil {
			resp.Diagnostics.AddError("Cannot delete "+object.Title, awsconn.Explain(err))
		}
		e.update(func(known *record) { known.CreatedBy, known.CreateFailed, known.Preview = "", false, "" })
	}
}

// ImportAdvice tells how to take over an object that is in the way of a create.
// region is the configured one.
func ImportAdvice(typeName, id string, region types.String) string {
	if !region.IsNull() {
		id += "@" + region.ValueString()
	}
	// In HCL, these would start a template.
	quoted := strings.NewReplacer("${", "$${", "%{", "%%{").Replace(strconv.Quote(id))
	return fmt.Sprintf("If this resource was renamed, add a moved block. Otherwise, to take over what is there and see in a plan what would change, "+
		"add this with the resource's own address:\n\n  import {\n    to = %s.NAME\n    id = %s\n  }", typeName, quoted)
}

// TakeoverWarning is for a create that found exactly what it was to write.
func TakeoverWarning(object Object) diag.Diagnostic {
	return diag.NewWarningDiagnostic("An existing object was taken over", fmt.Sprintf(
		"The server already had %s, exactly as configured. Check that no resource of another state manages the same: "+
			"destroying either would delete it for both.", object.Title))
}
