"""What the pages say, by topic: its charts, tables and sentences. The review layer makes the judgements."""
