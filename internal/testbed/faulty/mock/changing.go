package mock

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/wire/protocol"
)

// With WorldVariable set to a folder, the plugin's schema and validation depend on what is around it. It
// takes flags from FlagsVariable, from the file FlagsFile in that folder, and from the server at FlagsURLVariable:
//
//	extra    adds the type mock_extra to the schema
//	invalid  refuses every provider block
//
// Validating a provider block is slow. A label of "at start" is replaced by the flags with which the process
// started. Each process appends "PID Start" to WorldLog in that folder, and "PID METHOD" for each call.
const (
	WorldVariable    = "MOCK_WORLD"
	FlagsVariable    = "MOCK_FLAGS"
	FlagsURLVariable = "MOCK_FLAGS_URL"
	FlagsFile        = "flags"
	WorldLog         = "log"
)

// A world is the folder of WorldVariable, or none.
type world struct{ dir, flagsAtStart string }

func enterWorld() world {
	w := world{dir: os.Getenv(WorldVariable)}
	if w.dir != "" {
		w.log("Start")
		if w.flagsAtStart = w.flags(); strings.Contains(w.flagsAtStart, "extra") {
			resources["mock_extra"] = resources["mock_thing_twin"]
		}
	}
	return w
}

func (w world) flags() string {
	inFile, _ := os.ReadFile(filepath.Join(w.dir, FlagsFile)) // there need not be one
	flags := os.Getenv(FlagsVariable) + string(inFile)
	if url := os.Getenv(FlagsURLVariable); url != "" {
		response := must(http.Get(url)) //nolint:bodyclose // see the next line
		defer response.Body.Close()
		flags += string(must(io.ReadAll(response.Body)))
	}
	return strings.TrimSpace(flags)
}

func (w world) log(event string) {
	file := must(os.OpenFile(filepath.Join(w.dir, WorldLog), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	defer file.Close()
	fmt.Fprintln(file, os.Getpid(), event)
}

// affect follows the provider's own answer to a call.
func (w world) affect(p *Provider, call protocol.Call) {
	if w.dir == "" {
		return
	}
	w.log(string(call.Method))
	switch {
	case call.Method == protocol.ValidateProvider:
		time.Sleep(150 * time.Millisecond)
		if strings.Contains(w.flags(), "invalid") {
			call.Reply.AddError(protocol.Diagnostic{Summary: "The mock is invalid now"})
		}
	case call.Method == protocol.Configure && p.label.RawEquals(cty.StringVal("at start")):
		p.label = cty.StringVal(w.flagsAtStart)
	}
}
