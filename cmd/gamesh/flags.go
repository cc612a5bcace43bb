package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gamesh/gamesh/lang"
)

const usage = `gamesh: learning in continuous games

Usage:
  gamesh                   open the prompt; type help there for the language
  gamesh a.game            run a script (- or a pipe: standard input)
  gamesh -e 'TEXT'         run the text, after the script if there is one
  gamesh --example NAME    run a built-in game

Flags, before or after the script:
`

// config is what the command line asks for.
type config struct {
	reply       string // if set, all there is to do is to print it
	file        string
	text        *string // of -e
	overrides   []override
	shard       lang.Shard
	json        bool
	interactive bool
}

type override struct{ name, value string }

// parseFlags returns an error only for bad usage.
func parseFlags(args []string) (c config, err error) {
	flags := pflag.NewFlagSet("gamesh", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	lines := flags.StringArrayP("eval", "e", nil, "run `TEXT`; repeat it for more lines")
	flags.BoolVarP(&c.interactive, "interactive", "i", false, "open the prompt afterwards")
	flags.Func("set", "override a param, as in --set a=20; repeat it for more (`NAME=VALUE`)", c.addOverride)
	flags.BoolVar(&c.json, "json", false, "write one JSON object a line")
	flags.Func("shard", "run only share `K/N` of every sweep's rows", c.setShard)
	list := flags.Bool("examples", false, "list the built-in games")
	flags.Func("example", "run the built-in game `NAME`", func(name string) error {
		example, err := findExample(name)
		c.file = example.Path
		return err
	})
	flags.Func("show-example", "print the built-in game `NAME`", func(name string) error {
		example, err := findExample(name)
		c.reply = example.Text
		return err
	})
	showVersion := flags.Bool("version", false, "print the version")
	help := flags.BoolP("help", "h", false, "print this")
	if err := flags.Parse(args); err != nil {
		return c, err
	}
	if *lines != nil {
		c.text = new(strings.Join(*lines, "\n"))
	}
	switch {
	case *help:
		c.reply = usage + flags.FlagUsages()
	case *showVersion:
		c.reply = version()
	case *list:
		c.reply = listExamples()
	case c.reply == "":
		err = c.chooseInput(flags.Args())
	}
	return c, err
}

func (c *config) chooseInput(files []string) error {
	for _, file := range files {
		if c.file != "" || file == "" {
			return fmt.Errorf("expected one script, but found %q; a script can include others, and --set NAME=VALUE overrides a param", file)
		}
		c.file = file
	}
	switch {
	case c.file != "" || c.text != nil:
	case !c.interactive && !isTerminal(os.Stdin):
		c.file = "-"
	case c.overrides != nil:
		return errors.New("--set needs a script whose param it overrides")
	default:
		c.interactive = true
	}
	return nil
}

func (c *config) addOverride(arg string) error {
	name, value, _ := strings.Cut(arg, "=")
	if name = strings.TrimSpace(name); name == "" || strings.TrimSpace(value) == "" {
		return errors.New("expected NAME=VALUE, as in a=20")
	}
	c.overrides = append(c.overrides, override{name, value})
	return nil
}

func (c *config) setShard(arg string) error {
	k, n, _ := strings.Cut(arg, "/")
	index, err1 := strconv.Atoi(k)
	count, err2 := strconv.Atoi(n)
	if err1 != nil || err2 != nil || index < 1 || index > count {
		return errors.New("expected K/N with K from 1 to N, as in 2/8")
	}
	c.shard = lang.Shard{Index: index, Count: count}
	return nil
}
