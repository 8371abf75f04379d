package recording

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"edged/internal/recording/matfile"
)

const (
	exportAdvice = "export the time signal as CSV or WAV"
	unpackAdvice = "unpack it, and give the CSV, WAV or MAT file in it"
	saveAdvice   = "load it in MATLAB or Octave, and save it again with save('new.mat', '-v7')"
)

// foreignFormats are known by how they start, and are not read. The patterns see each byte as a character.
var foreignFormats = []struct{ start, name, advice string }{
	{`\s*-1\s*[\r\n] +(?:15|18|58b?|82|151|164|1858|24\d\d)\s`, "a Universal File (UFF)", exportAdvice},
	{`TDS[mh]`, "a TDMS file", exportAdvice},
	{`PK\x03\x04(?s:.*)(?:Content_Types|xl/|_rels/|docProps/|opendocument)`, "an xlsx or ods workbook",
		"save the sheet as CSV"},
	{`\xD0\xCF\x11\xE0`, "an xls workbook", "save the sheet as CSV"},
	{`PK\x03\x04`, "a zip archive", unpackAdvice},
	{`\x1F\x8B`, "compressed with gzip", unpackAdvice},
	{`BZh\d1AY|\xFD7zXZ|\x28\xB5\x2F\xFD|7z\xBC\xAF|Rar!\x1A`, "a compressed archive", unpackAdvice},
	{`MATLAB 7\.3`, "a MATLAB v7.3 (HDF5) file", saveAdvice},
	{`\x89HDF`, "an HDF5 file", exportAdvice},
	{`\x93NUMPY`, "a NumPy array", "save it with numpy.savetxt or scipy.io.savemat"},
	{`PAR1`, "a Parquet file", exportAdvice},
	{`fLaC|OggS|ID3[\x02-\x04]`, "compressed audio", "convert it to a PCM WAV"},
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

// surveyFile learns the form of a file that is of no data set.
func surveyFile(path string, ignoreTime bool) (form, error) {
	head, err := HeadOf(path, 512)
	if err != nil {
		return nil, err
	}
	characters := make([]rune, len(head))
	for i, b := range head {
		characters[i] = rune(b)
	}
	for _, f := range foreignFormats {
		if regexp.MustCompile(`^(?:` + f.start + `)`).MatchString(string(characters)) {
			return nil, fmt.Errorf("%s is %s, which edged does not read: %s", path, f.name, f.advice)
		}
	}
	switch {
	case matfile.IsLevel5(head):
		return surveyMAT(path, ignoreTime)
	case isWAV(path) || bytes.HasPrefix(head, []byte("RIFF")):
		return surveyWAV(path)
	}
	f, err := surveyTable(path, ignoreTime)
	switch {
	case err == nil || !bytes.ContainsFunc(textOf(head), func(c rune) bool { return c < '\t' }):
		return f, err
	case hasExtension(path, ".mat"):
		return nil, fmt.Errorf("%s is a MATLAB level 4 file, or a damaged one: %s", path, saveAdvice)
	}
	return nil, fmt.Errorf("%s is not a WAV, a MAT file, or text in UTF-8 or with a byte order mark: %s",
		path, exportAdvice)
}

// HeadOf returns the first bytes of a file.
func HeadOf(path string, size int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, size))
}

func textOf(head []byte) []byte {
	text, _ := io.ReadAll(decoded(bytes.NewReader(head))) // from memory
	return text
}
