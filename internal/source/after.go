package source

// After returns the file as the change leaves it.
func (c Change) After() *File { return &File{Path: c.File.Path, Text: c.Text(), Absent: c.Removes} }
