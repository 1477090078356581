paths:
  .github/workflows/shards.yml:
    ignore:
      # GitHub has these two in the job context, and actionlint does not know them yet.
      - property "workflow_(repository|sha)" is not defined
