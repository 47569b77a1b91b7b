package library

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

type trip struct {
	ID       int64     `parquet:"id"`
	Start    time.Time `parquet:"start"`
	Riders   *int32    `parquet:"riders"`
	Zone     int32     `parquet:"zone"`
	Miles    float64   `parquet:"miles"`
	Fare     float64   `parquet:"fare"`
	Payment  string    `parquet:"payment"`
	Receipt  string    `parquet:"receipt"`
	Disputed bool      `parquet:"disputed"`
}

type event struct {
	ID    int64   `parquet:"id"`
	Kind  string  `parquet:"kind"`
	Score float64 `parquet:"score"`
	User  *user   `parquet:"user"`
	Items []item  `parquet:"items,list"`
}

type user struct {
	ID      int64  `parquet:"id"`
	Country string `parquet:"country"`
	Paid    bool   `parquet:"paid"`
}

type item struct {
	SKU   string  `parquet:"sku"`
	Qty   int64   `parquet:"qty"`
	Price float64 `parquet:"price"`
}

func cents(x float64) float64 { return math.Round(x*100) / 100 }

func trips(n int) []trip {
	rng, rows := rand.New(rand.NewPCG(1, 1)), make([]trip, n)
	for i := range rows {
		miles := cents(math.Exp(rng.NormFloat64()))
		rows[i] = trip{
			ID: int64(i), Start: time.Unix(1.7e9+int64(i)+rng.Int64N(1800), 0).UTC(), Zone: rng.Int32N(265), Miles: miles, Fare: math.Round(3 + 2.5*miles),
			Payment: []string{"card", "cash", "app"}[rng.IntN(3)], Receipt: fmt.Sprintf("R-%010d", rng.Int64N(1e10)), Disputed: rng.IntN(50) == 0,
		}
		if rng.IntN(20) > 0 {
			rows[i].Riders = new(1 + rng.Int32N(4))
		}
	}
	return rows
}

func events(n int) []event {
	rng, rows := rand.New(rand.NewPCG(2, 2)), make([]event, n)
	for i := range rows {
		rows[i] = event{ID: int64(i), Kind: []string{"view", "click", "cart", "buy"}[rng.IntN(4)], Score: cents(rng.Float64()), Items: []item{}}
		if rng.IntN(10) > 0 {
			rows[i].User = &user{ID: rng.Int64N(1e6), Country: fmt.Sprint("c", rng.IntN(60)), Paid: rng.IntN(5) == 0}
		}
		for range rng.IntN(4) {
			rows[i].Items = append(rows[i].Items, item{SKU: fmt.Sprint("sku-", rng.IntN(2000)), Qty: 1 + rng.Int64N(4), Price: cents(40 * rng.ExpFloat64())})
		}
	}
	return rows
}
