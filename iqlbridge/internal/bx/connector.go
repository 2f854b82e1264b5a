package bx

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
)

// site is one PostgreSQL database.
type site struct {
	host, port, database string
	user, password       string
	sslMode              string
	// name is that of its first view.
	name string
}

func (s *site) address() string { return s.host + ":" + s.port + "/" + s.database }

func parseSite(location string) (*site, error) {
	u, err := url.Parse(location)
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" || len(u.Path) < 2 {
		return nil, errors.New("expected postgres://user:password@host:port/database")
	}
	query := u.Query()
	password, _ := u.User.Password()
	return &site{
		host: cmp.Or(query.Get("host"), u.Hostname()), port: cmp.Or(query.Get("port"), u.Port(), "5432"), database: u.Path[1:],
		user: cmp.Or(query.Get("user"), u.User.Username()), password: cmp.Or(query.Get("password"), password), sslMode: query.Get("sslmode"),
	}, nil
}

// link is a view together with the copy of it that another database reads.
type link struct {
	view        *View
	owner, copy *site
}

// connector keeps the views and the copies of one database in step with their
// other ends. Each end pushes its changed rows through a foreign table, in the
// writer's transaction, so a rejection anywhere undoes the change everywhere.
type connector struct {
	*compiler
	here  *site
	links []link
}

// CompileSite returns the PostgreSQL script for the database that holds one view,
// with the postgres_fdw connector to the others. urls says where each view is.
func (p *Program) CompileSite(urls map[*View]string, at *View) (string, error) {
	sites, err := p.place(urls)
	if err != nil {
		return "", err
	}
	links, err := p.link(sites)
	if err != nil {
		return "", err
	}
	here := sites[at]
	views := where(p.Views, func(view *View) bool { return sites[view] == here })
	needed := map[*Table]bool{}
	for _, view := range views {
		for _, table := range append([]*Table{view.Table}, view.reads...) {
			p.need(table, needed)
		}
	}
	c := &compiler{Program: p, engine: postgres{}}
	links = where(links, func(l link) bool { return l.owner == here || l.copy == here })
	return c.script(where(p.Tables, func(t *Table) bool { return needed[t] }), views, &connector{compiler: c, here: here, links: links}), nil
}

// need marks a table, and those that its foreign keys refer to.
func (p *Program) need(table *Table, needed map[*Table]bool) {
	if needed[table] {
		return
	}
	needed[table] = true
	for _, parent := range p.parents(table) {
		p.need(parent, needed)
	}
}

func (p *Program) place(urls map[*View]string) (map[*View]*site, error) {
	sites, byAddress := map[*View]*site{}, map[string]*site{}
	for _, view := range p.Views {
		if urls[view] == "" {
			return nil, fmt.Errorf("the view %s has no site; every view needs one", view.Name())
		}
		s, err := parseSite(urls[view])
		if err != nil {
			return nil, fmt.Errorf("the site of %s: %w", view.Name(), err)
		}
		s.name = view.Name()
		if byAddress[s.address()] == nil {
			byAddress[s.address()] = s
		}
		sites[view] = byAddress[s.address()]
	}
	return sites, nil
}

func (p *Program) link(sites map[*View]*site) ([]link, error) {
	var links []link
	reader := map[*Table]*View{}
	for _, view := range p.Views {
		for _, table := range view.reads {
			if table.View == nil {
				if first := cmp.Or(reader[table], view); sites[first] != sites[view] {
					return nil, fmt.Errorf("%s and %s read the table %s from different databases; share it through a view", first.Name(), view.Name(), table.Name())
				}
				reader[table] = view
				continue
			}
			l := link{view: table.View, owner: sites[table.View], copy: sites[view]}
			if l.owner != l.copy && !slices.Contains(links, l) {
				links = append(links, l)
			}
		}
	}
	return links, p.refuseEchoes(links, sites)
}

// refuseEchoes rejects a layout in which a change to one copy would have to come
// back, on a second connection, to another copy in the database that is waiting for it.
func (p *Program) refuseEchoes(links []link, sites map[*View]*site) error {
	for _, sent := range links {
		isWritten := slices.ContainsFunc(p.Views, func(view *View) bool {
			return sites[view] == sent.copy && slices.Contains(view.written(), sent.view.Table)
		})
		changed := reach(sent.view, (*View).written)
		for _, back := range where(links, func(l link) bool { return isWritten && l != sent && l.copy == sent.copy }) {
			read := reach(back.view, func(view *View) []*Table { return view.reads })
			if i := slices.IndexFunc(p.Tables, func(t *Table) bool { return changed[t] && read[t] }); i >= 0 {
				return fmt.Errorf("a change to the copy of %s would also change the copy of %s, through %s; publish the two as one view",
					sent.view.Name(), back.view.Name(), p.Tables[i].Name())
			}
		}
	}
	return nil
}

func (v *View) written() []*Table {
	return each(v.writes, func(w *write) *Table { return w.node.source })
}

// reach is the set of a view's table and all that lie below it.
func reach(view *View, below func(*View) []*Table) map[*Table]bool {
	found := map[*Table]bool{view.Table: true}
	for queue := []*View{view}; len(queue) > 0; queue = queue[1:] {
		for _, table := range below(queue[0]) {
			if !found[table] && table.View != nil {
				queue = append(queue, table.View)
			}
			found[table] = true
		}
	}
	return found
}

func (c *connector) peer(l link) *site {
	if l.owner == c.here {
		return l.copy
	}
	return l.owner
}

func (c *connector) foreignName(l link) string {
	return shortName("bx", l.view.Name(), "at", c.peer(l).name)
}

func options(settings map[string]string) string {
	names := where(slices.Sorted(maps.Keys(settings)), func(name string) bool { return settings[name] != "" })
	if len(names) == 0 {
		return ""
	}
	return " OPTIONS (" + joined(names, ", ", func(name string) string { return sqlpart.Quote(name) + " " + quoteString(settings[name]) }) + ")"
}

// connect declares the other databases and fills the copies. A connection names
// the site that it comes from, so that a change is never sent back there. Its
// lock timeout breaks a deadlock between databases, which neither could see.
func (c *connector) connect() {
	declared := map[*site]bool{}
	for _, l := range c.links {
		peer, table := c.peer(l), l.view.Table
		server, foreign := quoted("bx", peer.name), quoted(c.foreignName(l))
		if !declared[peer] {
			declared[peer] = true
			c.section("The database of "+peer.name+".", []string{
				"CREATE EXTENSION IF NOT EXISTS postgres_fdw",
				"DROP SERVER IF EXISTS " + server + " CASCADE",
				"CREATE SERVER " + server + " FOREIGN DATA WRAPPER postgres_fdw" + options(map[string]string{
					"host": peer.host, "port": peer.port, "dbname": peer.database, "sslmode": peer.sslMode,
					"options": "-c lock_timeout=10s -c bloodline.sender=" + digest(c.here.name),
				}),
				"CREATE USER MAPPING FOR CURRENT_USER SERVER " + server + options(map[string]string{"user": peer.user, "password": peer.password}),
			})
		}
		columns := each(table.Columns, func(column *Column) parameter {
			return parameter{name: quotedColumn(column), sqlType: c.valueType(column)}
		})
		name := table.Definition.Name
		statements := []string{"CREATE FOREIGN TABLE " + foreign + " (" + declarations(columns) + ") SERVER " + server +
			options(map[string]string{"schema_name": cmp.Or(name.Database, "public"), "table_name": name.Name})}
		if marker := shortName("bx", table.Name(), "copy"); l.copy == c.here {
			statements = append(statements, c.refill(table, marker, "SELECT "+columnList(table.Columns)+" FROM "+foreign)...)
			statements = append(statements, "CREATE TABLE IF NOT EXISTS "+quoted(marker)+" ()")
		}
		c.section("", statements)
	}
}

func (c *connector) watches() []watch {
	return each(c.links, func(l link) watch {
		return watch{
			name: c.foreignName(l), table: c.name(l.view.Table), lock: c.lock(), before: nothing,
			when:      "current_setting('bloodline.sender', true) IS DISTINCT FROM " + quoteString(digest(c.peer(l).name)),
			after:     func(e event) []string { return c.push(l, e) },
			truncated: []string{c.reject("TRUE", "TRUNCATE of "+l.view.Name()+" cannot be sent to another database; use DELETE")},
		}
	})
}

func (c *connector) push(l link, e event) []string {
	foreign, columns := quoted(c.foreignName(l)), l.view.Columns
	pairs := func(columns []*Column, row, separator string) string {
		return joined(columns, separator, func(column *Column) string { return quotedColumn(column) + " = " + field(row, column) })
	}
	row := " WHERE " + pairs(l.view.Key, "OLD", " AND ")
	found := c.reject("NOT FOUND", "the two ends of "+l.view.Name()+" are out of step; run the script of the database that holds the copy again")
	switch e.verb {
	case "INSERT":
		return []string{"INSERT INTO " + foreign + " (" + columnList(columns) + ") VALUES (" +
			joined(columns, ", ", func(column *Column) string { return field("NEW", column) }) + ")"}
	case "UPDATE":
		return []string{"UPDATE " + foreign + " SET " + pairs(columns, "NEW", ", ") + row, found}
	}
	return []string{"DELETE FROM " + foreign + row, found}
}
