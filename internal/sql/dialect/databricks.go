package dialect

import "github.com/bloodline-sql/bloodline/internal/sql/function"

var hudiColumns = map[string]*function.Def{
	"_hoodie_commit_time":    function.HiddenColumn,
	"_hoodie_commit_seqno":   function.HiddenColumn,
	"_hoodie_record_key":     function.KeyColumn,
	"_hoodie_partition_path": function.FileColumn,
	"_hoodie_file_name":      function.FileColumn,
}

// formatColumns are those of Hudi, Iceberg and Delta.
var formatColumns = hidden(hidden(hudiColumns, function.FileColumn, "_file _partition"), function.HiddenColumn,
	"_pos _spec_id _deleted _row_id _last_updated_sequence_number")

var changeColumns = []string{"_change_type", "_commit_version", "_commit_timestamp"}

var databricks = derive(spark, func(s *Spec) {
	s.Name, s.Title = "databricks", "Databricks"
	s.Binding.DefaultFormat = "delta"
	s.Clues = Clues{
		Typical: NewPattern(`(?i)Databricks notebook source|\bzorder\s+by\b|\bcreate\s+or\s+refresh\b|\bapply\s+changes\s+into\b|\b(?:cloud|read)_files\s*\(`),
	}
	s.Clients = Clients{
		Programs:    NewPattern(`^dbsqlcli$`),
		Options:     HiveOptions,
		IsModule:    mentions("databrickssql"),
		DbtAdapters: []string{"databricks"},
	}
})
