package awsmodel

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

type group struct {
	region  string
	actions map[string]Action
}

// An Action is a scheduled action, as Describe returns it.
type Action struct {
	AutoScalingGroupName              string
	ScheduledActionName               string
	ScheduledActionARN                string
	StartTime, EndTime                *time.Time
	Recurrence, TimeZone              string `xml:",omitempty"`
	MinSize, MaxSize, DesiredCapacity *int

	startWasSent bool
}

// AddGroup creates a group with no actions, in place of any of that name.
func (m *Model) AddGroup(name, region string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.groups[name] = &group{region: region, actions: map[string]Action{}}
}

// RemoveGroup deletes a group and its actions.
func (m *Model) RemoveGroup(name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.groups, name)
}

// Action returns an action, unless it has run out or never was.
func (m *Model) Action(groupName, name string) (Action, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	g := m.groups[groupName]
	if g == nil {
		return Action{}, false
	}
	g.runUntil(m.options.Now())
	action, ok := g.actions[name]
	return action, ok
}

// SetAction puts an action as another client would. parameters are those of
// the API, such as "Recurrence" and "MinSize".
func (m *Model) SetAction(groupName, name string, parameters map[string]string) error {
	form := url.Values{"ScheduledActionName": {name}}
	for key, value := range parameters {
		form.Set(key, value)
	}
	return m.callAsOwner(Request{Operation: PutAction, Target: groupName, Form: form})
}

// RemoveAction deletes an action as another client would.
func (m *Model) RemoveAction(groupName, name string) error {
	return m.callAsOwner(Request{Operation: DeleteAction, Target: groupName, Form: url.Values{"ScheduledActionName": {name}}})
}

func (m *Model) callAsOwner(request Request) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	request.Region = Region
	if g := m.groups[request.Target]; g != nil {
		request.Region = g.region
	}
	return errorOf(m.serveActions(request))
}

// runUntil moves each action that is due on to its next run, and removes those
// that have none.
func (g *group) runUntil(now time.Time) {
	for name, action := range g.actions {
		if !action.StartTime.After(now) {
			next, err := nextRun(action.Recurrence, action.TimeZone, now)
			if err != nil {
				delete(g.actions, name)
				continue
			}
			action.StartTime, action.startWasSent = &next, false
			g.actions[name] = action
			if action.EndTime != nil && next.After(*action.EndTime) {
				delete(g.actions, name)
			}
		}
		if action.EndTime != nil && !action.EndTime.After(now) {
			delete(g.actions, name)
		}
	}
}

func invalid(format string, args ...any) reply {
	return refuse(http.StatusBadRequest, "ValidationError", format, args...)
}

func (m *Model) serveActions(request Request) reply {
	if m.options.AnyName && request.Target != "" && m.groups[request.Target] == nil {
		m.groups[request.Target] = &group{region: request.Region, actions: map[string]Action{}}
	}
	g := m.groups[request.Target]
	if g == nil || g.region != request.Region || m.accountOf(request) != m.options.Account {
		return invalid("Group %s not found", request.Target)
	}
	g.runUntil(m.options.Now())
	switch request.Operation {
	case PutAction:
		return m.putAction(g, request)
	case DeleteAction:
		name := request.Form.Get("ScheduledActionName")
		if _, ok := g.actions[name]; !ok {
			return invalid("Scheduled action name not found")
		}
		delete(g.actions, name)
		return queryReply(request.Operation, struct{}{})
	}
	return m.describeActions(g, request.Form)
}

func (m *Model) describeActions(g *group, form url.Values) reply {
	var wanted []string
	for key, values := range form {
		if strings.HasPrefix(key, "ScheduledActionNames.member.") {
			wanted = append(wanted, values...)
		}
	}
	size, err := strconv.Atoi(cmp.Or(form.Get("MaxRecords"), "50"))
	if err != nil || size < 1 || size > 100 {
		return invalid("MaxRecords must be from 1 to 100")
	}
	var page struct {
		Actions   []Action `xml:"ScheduledUpdateGroupActions>member"`
		NextToken string   `xml:",omitempty"`
	}
	names := slices.Sorted(maps.Keys(g.actions))
	first, _ := slices.BinarySearch(names, form.Get("NextToken"))
	for i, name := range names[first:] {
		if len(page.Actions) == size || (m.options.SparsePages && i > 0) {
			page.NextToken = name
			break
		}
		if len(wanted) == 0 || slices.Contains(wanted, name) {
			page.Actions = append(page.Actions, g.actions[name])
		}
	}
	return queryReply(DescribeActions, page)
}

func (m *Model) putAction(g *group, request Request) reply {
	action, err := parseAction(request)
	if err != nil {
		return invalid("%v", err)
	}
	old, exists := g.actions[action.ScheduledActionName]
	if exists && m.options.OmittedValuesStay {
		action = action.withDefaultsFrom(old)
	}
	if err := action.validate(m.options.Now()); err != nil {
		return invalid("%v", err)
	}
	for name, other := range g.actions {
		if name != action.ScheduledActionName && other.StartTime.Equal(*action.StartTime) {
			return refuse(http.StatusBadRequest, "AlreadyExists", "Scheduled action with this scheduled start time already exists")
		}
	}
	if !exists && len(g.actions) >= 125 {
		return refuse(http.StatusBadRequest, "LimitExceeded", "a group holds at most 125 scheduled actions")
	}
	m.serial++
	action.ScheduledActionARN = cmp.Or(old.ScheduledActionARN, fmt.Sprintf(
		"arn:aws:autoscaling:%s:%s:scheduledUpdateGroupAction:00000000-0000-0000-0000-%012d:autoScalingGroupName/%s:scheduledActionName/%s",
		g.region, m.options.Account, m.serial, action.AutoScalingGroupName, action.ScheduledActionName))
	g.actions[action.ScheduledActionName] = action
	return queryReply(PutAction, struct{}{})
}

func parseAction(request Request) (Action, error) {
	form := request.Form
	action := Action{
		AutoScalingGroupName: request.Target, ScheduledActionName: form.Get("ScheduledActionName"),
		Recurrence: form.Get("Recurrence"), TimeZone: form.Get("TimeZone"), startWasSent: form.Has("StartTime"),
	}
	for _, name := range []string{"ScheduledActionName", "Recurrence", "TimeZone"} {
		if length := utf8.RuneCountInString(form.Get(name)); (form.Has(name) || name == "ScheduledActionName") && (length < 1 || length > 255) {
			return action, fmt.Errorf("%s must have 1 to 255 characters", name)
		}
	}
	for name, target := range map[string]**time.Time{"StartTime": &action.StartTime, "EndTime": &action.EndTime} {
		if form.Has(name) {
			instant, err := time.Parse(time.RFC3339, form.Get(name))
			if err != nil {
				return action, fmt.Errorf("%s: %w", name, err)
			}
			*target = new(instant.UTC())
		}
	}
	for name, target := range map[string]**int{"MinSize": &action.MinSize, "MaxSize": &action.MaxSize, "DesiredCapacity": &action.DesiredCapacity} {
		if form.Has(name) {
			size, err := strconv.ParseUint(form.Get(name), 10, 31)
			if err != nil {
				return action, fmt.Errorf("%s: %w", name, err)
			}
			*target = new(int(size))
		}
	}
	return action, nil
}

// withDefaultsFrom fills what a request left out from the action that it updates.
func (a Action) withDefaultsFrom(old Action) Action {
	if a.StartTime == nil && old.startWasSent {
		a.StartTime, a.startWasSent = old.StartTime, true
	}
	a.EndTime, a.Recurrence, a.TimeZone = cmp.Or(a.EndTime, old.EndTime), cmp.Or(a.Recurrence, old.Recurrence), cmp.Or(a.TimeZone, old.TimeZone)
	a.MinSize, a.MaxSize, a.DesiredCapacity = cmp.Or(a.MinSize, old.MinSize), cmp.Or(a.MaxSize, old.MaxSize), cmp.Or(a.DesiredCapacity, old.DesiredCapacity)
	return a
}
