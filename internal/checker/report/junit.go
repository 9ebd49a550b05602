package report

import (
	"encoding/xml"
	"io"
	"strings"

	"terraform.local/asplanned/internal/text/printable"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuite struct {
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
	Output  string      `xml:"system-out"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Skipped *junitMessage `xml:"skipped"`
	Error   *junitMessage `xml:"error"`
	Failure *junitMessage `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a test case for each resource type, so that a case keeps its name
// from run to run. A run that is incomplete adds a case with an error.
func JUnit(w io.Writer, r *Report) error {
	suite := junitSuite{junitCounts: junitCounts{Name: printable.Line(r.Provider)}, Output: r.Summary()}
	const class = "asplanned"
	for _, resource := range r.Resources {
		c := junitCase{Class: class, Name: printable.Line(resource.Resource), Output: resource.Summary()}
		var headlines, failures []string
		for _, f := range r.FindingsOf(resource.Resource) {
			if f.Fails() {
				headlines, failures = append(headlines, printable.Line(string(f.Rule))+" "+f.Title()), append(failures, f.Text())
			} else {
				c.Output += "\n\n" + f.Text()
			}
		}
		if resource.Shortfall != "" {
			headlines, failures = append(headlines, "too little was tried"), append(failures, printable.Line(resource.Shortfall))
		}
		// Many readers show only the first failure of a case.
		if len(failures) > 0 {
			c.Failure = &junitMessage{Message: strings.Join(headlines, ", "), Text: strings.Join(failures, "\n\n")}
			suite.Failures++
		} else if resource.Status == NotChecked || resource.Status == Incomplete {
			c.Skipped = &junitMessage{Message: printable.Line(resource.Reason)}
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, c)
	}
	if err := r.Incomplete(); err != nil {
		suite.Cases = append(suite.Cases, junitCase{Class: class, Name: "the run", Error: &junitMessage{Message: printable.Line(err.Error())}})
		suite.Errors++
	}
	suite.Tests = len(suite.Cases)
	content, err := xml.MarshalIndent(junitSuites{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(content)+"\n")
	}
	return err
}
