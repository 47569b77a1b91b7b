package web

import "github.com/inlay/inlay"

const histogramBins = 32

// columnProfile is inlay.ColumnProfile with every value as text.
type columnProfile struct {
	Name              string  `json:"name"`
	Type              string  `json:"type"`
	Count             int64   `json:"count"`
	NullCount         int64   `json:"null_count"`
	NaNCount          int64   `json:"nan_count"`
	DistinctCount     *int64  `json:"distinct_count"`
	DistinctEstimated bool    `json:"distinct_estimated"`
	Min               *string `json:"min"`
	Max               *string `json:"max"`
	Histogram         []bin   `json:"histogram"`
	Common            []bin   `json:"common"`
}

type bin struct {
	Label string `json:"label"`
	Count int64  `json:"count"`
}

type describeAnswer struct {
	Columns []columnProfile `json:"columns"`
}

func (s *Server) describe(j job, request viewRequest) (*describeAnswer, error) {
	// Filtering on the way reads only these columns, where a filtered copy would hold them all.
	st, err := s.store(j, view{Source: request.View.Source})
	if err != nil {
		return nil, err
	}
	read := inlay.ReadOptions{Columns: request.Columns, Where: request.View.Where}
	result, err := inlay.Describe(j, st.source(), inlay.DescribeOptions{Read: read, Bins: histogramBins, Resources: j.resources})
	if err != nil {
		return nil, err
	}
	answer := &describeAnswer{[]columnProfile{}}
	for _, c := range result.Columns {
		answer.Columns = append(answer.Columns, showProfile(c))
	}
	return answer, nil
}

func showProfile(c inlay.ColumnProfile) columnProfile {
	p := columnProfile{
		Name: c.Name, Type: c.Type, Count: c.Count, NullCount: c.NullCount, NaNCount: c.NaNCount,
		DistinctCount: c.DistinctCount, DistinctEstimated: c.DistinctEstimated, Histogram: []bin{}, Common: []bin{},
	}
	if c.Min != nil && c.Max != nil {
		p.Min, p.Max = cut(&c.Min.Text), cut(&c.Max.Text)
	}
	for _, b := range c.Histogram {
		label := b.From.Text + " to below " + b.To.Text
		p.Histogram = append(p.Histogram, bin{label, b.Count})
	}
	for _, common := range c.Common {
		p.Common = append(p.Common, bin{*cut(&common.Value.Text), common.Count})
	}
	return p
}
